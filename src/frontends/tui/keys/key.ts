import type { ParsedKey } from "@opentui/core";

export interface Key {
  /** The key as a binding names it, such as "ctrl+shift+c" or "enter". */
  stroke: string;
  /** What it types; empty for a key that types nothing. */
  text: string;
}

const MODIFIERS = ["ctrl", "alt", "shift", "cmd"] as const;

const ALIASES: Record<string, string> = {
  control: "ctrl",
  meta: "alt",
  opt: "alt",
  option: "alt",
  command: "cmd",
  super: "cmd",
  win: "cmd",
  esc: "escape",
  return: "enter",
  kpenter: "enter",
  del: "delete",
  pgup: "pageup",
  pgdn: "pagedown",
  "↑": "up",
  "↓": "down",
  "←": "left",
  "→": "right",
};

const KEY_NAME =
  /^(.|f\d\d?|enter|escape|tab|space|backspace|delete|insert|up|down|left|right|home|end|page(up|down)|wheel(up|down))$/u;

const unalias = (name: string): string => (Object.hasOwn(ALIASES, name) ? (ALIASES[name] ?? name) : name);

function strokeOf(name: string, held: (modifier: (typeof MODIFIERS)[number]) => boolean): string {
  return [...MODIFIERS.filter(held), name].join("+");
}

/** The one spelling of a written keystroke, or nothing if it cannot be read. */
export function parseStroke(written: string): string | undefined {
  const parts = written
    .toLowerCase()
    .split(/\+(?!$)/)
    .map(unalias);
  const name = parts.pop() ?? "";
  if (!KEY_NAME.test(name) || !parts.every((part) => MODIFIERS.some((modifier) => modifier === part))) return undefined;
  return strokeOf(name, (modifier) => parts.includes(modifier));
}

export function toKey(key: ParsedKey): Key {
  if (key.name === "linefeed") return { stroke: "ctrl+j", text: "" };
  const held = { ctrl: key.ctrl, alt: key.meta || key.option, shift: key.shift, cmd: key.super ?? false };
  const command = held.ctrl || held.alt || held.cmd;
  // On a Cyrillic or Greek layout, ctrl+c is the key in the place of the Latin c.
  const foreign = command && key.baseCode && /\P{ASCII}/u.test(key.name);
  const name = foreign ? String.fromCodePoint(key.baseCode ?? 0) : unalias(key.name.toLowerCase());
  const text = command || /\p{Cc}/u.test(key.sequence) ? "" : key.sequence;
  // Terminals differ on whether "?" comes with shift, so a symbol goes by what it types.
  if (/^[\p{P}\p{S}]$/u.test(text)) return { stroke: text, text };
  return { stroke: strokeOf(name, (modifier) => held[modifier]), text };
}
