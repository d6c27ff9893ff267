import { type Line, type Span, spaces } from "../../../view/line.ts";
import type { Action } from "../keys/defaults.ts";
import type { Keymap } from "../keys/keymap.ts";
import { menuRow } from "../menu.ts";

/** An action, whose keys are looked up, or what to type; then what it does. */
const SHORTCUTS: [Action | [typed: string], string][] = [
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
const FULL_SCREEN_ONLY: unknown[] = ["transcript:search", "app:toggleMouse"];
const KEY_COLUMNS = 15;
const ITEM_COLUMNS = 35;

/** The `?` panel, with the keys as the user has bound them. */
export function shortcutLines(keymap: Keymap, width: number, room: number, inline: boolean): Line[] {
  const items = SHORTCUTS.flatMap(([how, what]): Span[][] => {
    const keys = typeof how === "string" ? keymap.keysFor(how) : how[0];
    if (!keys || (inline && FULL_SCREEN_ONLY.includes(how))) return [];
    const name = `${keys} `.padEnd(KEY_COLUMNS);
    return [[{ text: name, fg: "accent" }, { text: what }, spaces(ITEM_COLUMNS + 2 - name.length - what.length)]];
  });
  const rows = Math.ceil(items.length / Math.max(1, Math.min(3, Math.floor(width / (ITEM_COLUMNS + 2)))));
  const lines = Array.from({ length: rows }, (_, row) =>
    menuRow([spaces(2), ...items.filter((_item, index) => index % rows === row).flat()].slice(0, -1), width),
  );
  if (rows <= room) return lines;
  return [...lines.slice(0, room - 1), menuRow([{ text: "  A larger window shows more keys", fg: "dim" }], width)];
}
