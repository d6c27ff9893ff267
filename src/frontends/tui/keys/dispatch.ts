import type { Action, Actions, Context } from "./defaults.ts";
import type { Focus } from "./focus.ts";
import type { Key } from "./key.ts";
import { commandOf, type Keymap } from "./keymap.ts";

export interface Fallback {
  contexts: Context[];
  /** Tried after the focus's own. */
  actions: Actions;
  command(text: string): void;
}

/** Gives a key to the first thing that wants it. "unused" leaves it to the caller. */
export function dispatch(key: Key, focus: Focus, keymap: Keymap, fallback: Fallback): "used" | "chord" | "unused" {
  if (!keymap.inChord(performance.now()) && focus.intercept?.(key)) return "used";
  const bound = keymap.resolve(key.stroke, [...focus.contexts(), ...fallback.contexts], performance.now());
  if (bound === "chord") return "chord";
  for (const action of bound) {
    // An unbound key does nothing, unless it is one that types.
    if (action === null && key.text) break;
    if (action === null) return "used";
    const command = commandOf(action);
    if (command) {
      fallback.command(command);
      return "used";
    }
    const handlers = [focus.actions[action as Action], fallback.actions[action as Action]];
    if (handlers.some((handler) => handler && handler(key) !== false)) return "used";
  }
  return focus.press(key) ? "used" : "unused";
}
