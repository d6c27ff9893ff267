import type { Span, Style } from "./line.ts";
import type { ThemeKey } from "./theme/keys.ts";
import { cleanLine, expandTabs } from "./wrap.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds colour sequences
const SGR = /\x1b\[([\d;]*)m/;
/** The theme's colour for each of black, red, green, yellow, blue, magenta, cyan and white. */
const HUES: (ThemeKey | undefined)[] = [
  "faint",
  "error",
  "success",
  "warning",
  "accent",
  "accept_edits",
  "info",
  undefined,
];

/** One line of a program's output, with its bold and its eight basic colours. Every other sequence is dropped. */
export function coloredSpans(line: string, base: Style): Span[] {
  let style = base;
  return line.split(SGR).flatMap((part, index) => {
    if (index % 2 === 0) return part ? [{ ...style, text: expandTabs(cleanLine(part)).replaceAll("\n", " ") }] : [];
    const codes = part.replace(/\b[34]8;(5;\d+|2;\d+;\d+;\d+)/g, "39").split(";");
    for (const code of codes.map(Number)) {
      if (code === 0) style = base;
      else if (code === 1 || code === 22) style = { ...style, bold: code === 1 };
      else if (code === 39) style = { ...style, fg: base.fg };
      else if (/^[39][0-7]$/.test(String(code))) style = { ...style, fg: HUES[code % 10] };
    }
    return [];
  });
}
