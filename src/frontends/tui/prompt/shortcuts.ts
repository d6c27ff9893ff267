import type { View } from "../../../protocol/view.ts";
import { type Line, type Span, spaces } from "../../../view/line.ts";
import type { Action } from "../keys/defaults.ts";
import { commandOf, type Keymap } from "../keys/keymap.ts";
import { menuRow } from "../menu.ts";

/** An action, whose keys are looked up, or what to type; then what it does. */
type Shortcut = [Action | [typed: string], string];

const MAIN: Shortcut[] = [
  [["/"], "commands"],
  [["@"], "attach a file"],
  [["!"], "run in your shell"],
  ["chat:newline", "new line"],
  ["chat:cycleMode", "next mode"],
  ["chat:cancel", "stop; twice: rewind"],
  ["chat:queueSubmit", "send after the turn"],
  ["chat:sendNow", "stop and send"],
  ["task:background", "run in background"],
  ["app:toggleTranscript", "expand output"],
  ["app:toggleTodos", "to-do list"],
  ["history:search", "search history"],
  ["transcript:search", "search transcript"],
  ["chat:externalEditor", "write in editor"],
  ["chat:imagePaste", "paste an image"],
  ["chat:dictate", "dictate"],
  ["chat:modelPicker", "pick a model"],
  ["app:toggleMouse", "release the mouse"],
  ["app:interrupt", "clear; twice: quit"],
];
/** Only /help has room for these. */
const OTHERS: Shortcut[] = [
  ["app:exit", "quit"],
  ["chat:submit", "send"],
  ["history:previous", "earlier prompt"],
  ["history:next", "later prompt"],
  ["chat:acceptSuggestion", "take the suggested prompt"],
  ["chat:undo", "undo an edit of the draft"],
  ["chat:stash", "set the draft aside"],
  ["chat:clearInput", "clear the draft"],
  ["chat:thinkingToggle", "thinking on or off"],
  ["chat:killAgents", "stop all background work"],
  ["scroll:lineUp", "scroll up a line"],
  ["scroll:lineDown", "scroll down a line"],
  ["scroll:halfPageUp", "scroll up half a page"],
  ["scroll:halfPageDown", "scroll down half a page"],
  ["scroll:pageUp", "scroll up a page"],
  ["scroll:pageDown", "scroll down a page"],
  ["scroll:top", "go to the start"],
  ["scroll:bottom", "follow the end"],
  ["selection:copy", "copy the selection"],
  ["selection:clear", "clear the selection"],
  ["app:redraw", "redraw the screen"],
  ["chat:clearScreen", "redraw the screen"],
  ["app:suspend", "suspend"],
  ["chat:help", "the main keys, on an empty prompt"],
];
const FULL_SCREEN_ONLY = /^(transcript:search|app:toggleMouse|scroll:|selection:)/;
const KEY_COLUMNS = 15;
const ITEM_COLUMNS = 35;

/** Those of the shortcuts that have keys, as the user has bound them. */
function bound(shortcuts: Shortcut[], keymap: Keymap, inline: boolean): { keys: string[]; what: string }[] {
  const inForce = keymap.inForce().filter(({ action }) => !inline || !FULL_SCREEN_ONLY.test(action));
  return shortcuts.flatMap(([how, what]) => {
    const keys = typeof how === "string" ? inForce.filter(({ action }) => action === how).map((one) => one.keys) : how;
    return keys.length > 0 ? [{ keys, what }] : [];
  });
}

/** What /help lists: every key that works at the prompt. */
export function keysView(keymap: Keymap, inline: boolean): View {
  const commands = keymap.inForce().flatMap(({ keys, action }) => {
    const command = commandOf(action);
    return command ? [[keys, command]] : [];
  });
  const actions = bound([...MAIN, ...OTHERS], keymap, inline).map(({ keys, what }) => [keys.join(", "), what]);
  return { kind: "table", title: "Keys (/keybindings changes them)", rows: [...actions, ...commands] };
}

/** The `?` panel. */
export function shortcutLines(keymap: Keymap, width: number, room: number, inline: boolean): Line[] {
  const items = bound(MAIN, keymap, inline).map(({ keys, what }): Span[] => {
    const name = `${keys[0]} `.padEnd(KEY_COLUMNS);
    return [{ text: name, fg: "accent" }, { text: what }, spaces(ITEM_COLUMNS + 2 - name.length - what.length)];
  });
  const rows = Math.ceil(items.length / Math.max(1, Math.min(3, Math.floor(width / (ITEM_COLUMNS + 2)))));
  const lines = Array.from({ length: rows }, (_, row) =>
    menuRow([spaces(2), ...items.filter((_item, index) => index % rows === row).flat()].slice(0, -1), width),
  );
  if (rows <= room) return lines;
  return [...lines.slice(0, room - 1), menuRow([{ text: "  A larger window shows more keys", fg: "dim" }], width)];
}
