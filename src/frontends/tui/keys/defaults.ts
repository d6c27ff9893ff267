import type { Key } from "./key.ts";

/**
 * The keys that Chanto comes with, by context. Actions are named as in Claude Code where it has them.
 * Hints name an action's first key, so that is one which every terminal can send.
 */
export const DEFAULT_BINDINGS = {
  Global: {
    "ctrl+c": "app:interrupt",
    "ctrl+d": "app:exit",
    "ctrl+z": "app:suspend",
    "ctrl+l": "app:redraw",
    "ctrl+t": "app:toggleTodos",
    "ctrl+o": "app:toggleTranscript",
    "ctrl+s": "app:toggleMouse",
    f2: "app:toggleMouse",
    "ctrl+r": "history:search",
    "ctrl+f": "transcript:search",
    "ctrl+shift+c": "selection:copy",
    "cmd+c": "selection:copy",
  },
  Scroll: {
    pageup: "scroll:pageUp",
    pagedown: "scroll:pageDown",
    "shift+up": "scroll:lineUp",
    "shift+down": "scroll:lineDown",
    "ctrl+home": "scroll:top",
    "ctrl+end": "scroll:bottom",
  },
  Task: { "ctrl+b": "task:background" },
  Chat: {
    enter: "chat:submit",
    "ctrl+x enter": "chat:queueSubmit",
    "ctrl+x ctrl+s": "chat:sendNow",
    "ctrl+enter": "chat:sendNow",
    "ctrl+j": "chat:newline",
    "shift+enter": "chat:newline",
    "alt+enter": "chat:newline",
    escape: "chat:cancel",
    "shift+tab": "chat:cycleMode",
    "alt+p": "chat:modelPicker",
    "alt+t": "chat:thinkingToggle",
    "ctrl+g": "chat:externalEditor",
    "ctrl+x ctrl+e": "chat:externalEditor",
    "ctrl+x ctrl+k": "chat:killAgents",
    "ctrl+v": "chat:imagePaste",
    "alt+v": "chat:imagePaste",
    "ctrl+space": "chat:dictate",
    tab: "chat:acceptSuggestion",
    "?": "chat:help",
    up: "history:previous",
    "ctrl+p": "history:previous",
    down: "history:next",
    "ctrl+n": "history:next",
  },
  Autocomplete: {
    tab: "autocomplete:accept",
    escape: "autocomplete:dismiss",
    up: "autocomplete:previous",
    "ctrl+p": "autocomplete:previous",
    down: "autocomplete:next",
    "ctrl+n": "autocomplete:next",
  },
  HistorySearch: {
    "ctrl+r": "historySearch:next",
    down: "historySearch:next",
    up: "historySearch:previous",
    enter: "historySearch:accept",
    tab: "historySearch:accept",
    "ctrl+enter": "historySearch:execute",
    escape: "historySearch:cancel",
    "ctrl+c": "historySearch:cancel",
  },
  Transcript: {
    up: "transcript:older",
    enter: "transcript:older",
    "ctrl+f": "transcript:older",
    down: "transcript:newer",
    escape: "transcript:exit",
    "ctrl+c": "transcript:exit",
  },
  Confirmation: {
    escape: "confirm:no",
    space: "confirm:toggle",
    e: "confirm:amend",
    "shift+tab": "confirm:cycleMode",
  },
  Select: {
    enter: "select:accept",
    escape: "select:cancel",
    up: "select:previous",
    "ctrl+p": "select:previous",
    down: "select:next",
    "ctrl+n": "select:next",
    pageup: "select:pageUp",
    pagedown: "select:pageDown",
    home: "select:first",
    end: "select:last",
  },
  Footer: { x: "footer:stop" },
} as const;

export type Context = keyof typeof DEFAULT_BINDINGS;

/** Actions that work once a user gives them a key. */
export const UNBOUND_ACTIONS = [
  "chat:undo",
  "chat:stash",
  "chat:clearInput",
  "chat:clearScreen",
  "confirm:yes",
  "confirm:previous",
  "confirm:next",
  "scroll:halfPageUp",
  "scroll:halfPageDown",
  "selection:clear",
] as const;

export type Action =
  | { [Name in Context]: (typeof DEFAULT_BINDINGS)[Name][keyof (typeof DEFAULT_BINDINGS)[Name]] }[Context]
  | (typeof UNBOUND_ACTIONS)[number];

/** A handler that returns `false` passes the key on. */
export type Actions = Partial<Record<Action, (key: Key) => unknown>>;
