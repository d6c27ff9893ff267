import type { Line, Span } from "./line.ts";
import type { Color, Theme } from "./theme/keys.ts";

/** Lines as escape sequences, with OSC 8 links. `toText` gives them bare. */
export function toAnsi(lines: readonly Line[], theme: Theme): string {
  return lines.map(({ spans }) => spans.map((span) => spanToAnsi(span, theme)).join("")).join("\n");
}

function spanToAnsi(span: Span, { color, colors }: Theme): string {
  const codes = [
    span.bold && 1,
    span.italic && 3,
    color && span.underline && 4,
    span.inverse && 7,
    color && span.strike && 9,
    span.fg && colorCode(colors[span.fg], 30),
    span.bg && colorCode(colors[span.bg], 40),
  ].filter(Boolean);
  const styled = codes.length > 0 ? `\x1b[${codes.join(";")}m${span.text}\x1b[0m` : span.text;
  return span.link ? `\x1b]8;;${span.link}\x1b\\${styled}\x1b]8;;\x1b\\` : styled;
}

/** `base` is 30 for a foreground and 40 for a background. */
function colorCode(color: Color, base: number): string {
  if (color === null) return "";
  if (typeof color === "number") return String(color < 8 ? base + color : base + 60 + color - 8);
  return `${base + 8};2;${Bun.color(color, "[rgb]")?.join(";")}`;
}
