import type { ColorKey } from "./theme/keys.ts";

/** Colours are theme keys, so lines outlive a change of theme. */
export interface Style {
  fg?: ColorKey;
  bg?: ColorKey;
  bold?: boolean;
  italic?: boolean;
  underline?: boolean;
  strike?: boolean;
  inverse?: boolean;
  /** A URL that is safe to put in an OSC 8 sequence. */
  link?: string;
}

/** Its text holds no control character, tab or newline. */
export interface Span extends Style {
  text: string;
}

/** One row of the screen. Lines are shared between renders: never change one. */
export interface Line {
  spans: Span[];
  /** The leading columns that are marks, indentation or line numbers, which a copy leaves out. */
  gutter?: number;
  /** Set on a row that continues a wrapped line: the text that joins it to the row above. */
  joiner?: "" | " ";
  /** On a line's first row: the whole line as written, where tabs make that differ from what is shown. */
  source?: string;
}

export const BLANK: Line = { spans: [] };

export function spansText(spans: readonly Span[]): string {
  let text = "";
  for (const span of spans) text += span.text;
  return text;
}

export function spansWidth(spans: readonly Span[]): number {
  return Bun.stringWidth(spansText(spans));
}

export function spaces(count: number): Span {
  return { text: " ".repeat(Math.max(0, count)) };
}

/** The part of `spans` between two offsets into their text. */
export function sliceSpans(spans: readonly Span[], start: number, end: number): Span[] {
  const part: Span[] = [];
  let offset = 0;
  for (const span of spans) {
    if (offset >= end) break;
    const text = span.text.slice(Math.max(0, start - offset), end - offset);
    if (text) part.push(text === span.text ? span : { ...span, text });
    offset += span.text.length;
  }
  return part;
}

/** Puts `first` before the first line, and `rest` (as many spaces, by default) before each other one. */
export function indent(lines: readonly Line[], first: Span[], rest: Span[] = [spaces(spansWidth(first))]): Line[] {
  const columns = spansWidth(first);
  const padsOnly = spansText(rest).trim() === "";
  return lines.map((line, index) =>
    index > 0 && padsOnly && line.spans.length === 0
      ? line
      : { ...line, spans: [...(index === 0 ? first : rest), ...line.spans], gutter: columns + (line.gutter ?? 0) },
  );
}

/** What is on the screen, without styles. */
export function toText(lines: readonly Line[]): string {
  return lines.map(({ spans }) => spansText(spans).trimEnd()).join("\n");
}

/** What whole rows copy as: wrapped lines joined again, tabs restored, gutters left out. */
export function copyText(lines: readonly Line[]): string {
  const copied: string[] = [];
  let restored = false;
  for (const { spans, gutter = 0, joiner, source } of lines) {
    // Every character of a gutter is one column wide.
    const text = spansText(spans).slice(gutter);
    if (joiner === undefined || copied.length === 0) {
      restored = source !== undefined;
      copied.push(source ?? text);
    } else if (!restored) {
      copied[copied.length - 1] += joiner + text;
    }
  }
  return copied.map((line) => line.trimEnd()).join("\n");
}
