import type { Canvas } from "./canvas.ts";
import type { Line, Span } from "./line.ts";
import { wrapCode } from "./wrap.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being replaced
const HIDDEN = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const CONTROL_PICTURES = 0x2400;

/** A line that someone may approve. Stripping an escape sequence would hide the text in it, so each is shown. */
export function revealed(line: string): string {
  return line
    .replace(/\r$/, "")
    .replace(HIDDEN, (hidden) =>
      hidden < " " ? String.fromCharCode(CONTROL_PICTURES + hidden.charCodeAt(0)) : "\ufffd",
    )
    .toWellFormed();
}

/** Each line's spans, and how many of the lines have their last colours. */
export function colorCode(
  lines: readonly string[],
  language: string | undefined,
  { highlighter, color }: Canvas,
): { spansOf(index: number): Span[]; ready: number } {
  const colored = language && color !== false ? highlighter?.highlight(language, lines) : undefined;
  return {
    spansOf: (index) => colored?.[index] ?? [{ text: lines[index] ?? "", fg: colored ? undefined : "code_block" }],
    ready: colored?.length ?? lines.length,
  };
}

/** Whole code, never cut. */
export function codeLines(text: string, language: string | undefined, canvas: Canvas): Line[] {
  const lines = text.replace(/\n$/, "").split("\n").map(revealed);
  const { spansOf } = colorCode(lines, language, canvas);
  return lines.flatMap((_, index) => wrapCode(spansOf(index), canvas.width));
}
