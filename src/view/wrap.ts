import { printable } from "../platform/text.ts";
import { type Line, type Span, type Style, sliceSpans, spaces, spansText, spansWidth } from "./line.ts";

/** The most of one line that is ever laid out. */
export const MAX_LINE_CHARS = 20_000;
const TAB_COLUMNS = 4;
const LONGEST_GRAPHEME = 16;
const NOT_ASCII = /[^ -~]/;

let segmenter: Intl.Segmenter | undefined;

/** One line of outside text, made safe and of bounded length. Tabs stay. */
export function cleanLine(line: string): string {
  const over = line.length - MAX_LINE_CHARS;
  const kept = printable(over > 0 ? line.slice(0, MAX_LINE_CHARS) : line).toWellFormed();
  return over > 0 ? `${kept}… (${over} more characters)` : kept;
}

export function expandTabs(text: string): string {
  return text.includes("\t") ? text.replaceAll("\t", " ".repeat(TAB_COLUMNS)) : text;
}

/** The offset at which text from `start` fills `columns`. It always takes one grapheme, so that callers advance. */
function fit(text: string, start: number, columns: number): number {
  const room = Math.max(1, columns);
  if (!NOT_ASCII.test(text.slice(start, start + room + 1))) return Math.min(text.length, start + room);
  const window = text.slice(start, start + room * LONGEST_GRAPHEME);
  if (Bun.stringWidth(window) <= room) return start + window.length;
  segmenter ??= new Intl.Segmenter();
  let used = 0;
  for (const { segment, index } of segmenter.segment(window)) {
    used += Bun.stringWidth(segment);
    if (used > room) return start + (index || segment.length);
  }
  return start + window.length;
}

/** Cuts spans to `width` columns, ending in an ellipsis if anything went. */
export function truncate(spans: Span[], width: number): Span[] {
  const text = spansText(spans);
  if (Bun.stringWidth(text) <= width) return spans;
  const kept = width > 2 ? sliceSpans(spans, 0, fit(text, 0, width - 1)) : [];
  return width > 0 ? [...kept, { ...kept.at(-1), text: "…" }] : [];
}

/** Wraps one line of prose between words, or between wide characters, which need no space. */
export function wrapWords(spans: Span[], width: number): Line[] {
  const text = spansText(spans);
  const lines: Line[] = [];
  let joiner: Line["joiner"];
  let start = 0;
  do {
    let end = fit(text, start, width);
    if (end < text.length && text[end] !== " " && Bun.stringWidth(text.slice(end, end + 2)) < 3) {
      const space = text.slice(start, end).lastIndexOf(" ");
      if (space > 0 && text.slice(start, start + space).trim()) end = start + space;
    }
    lines.push({ spans: sliceSpans(spans, start, end), joiner });
    joiner = text[end] === " " ? " " : "";
    start = end + joiner.length;
  } while (start < text.length);
  return lines;
}

/** Wraps one line of code. Later rows hang under its indentation behind a `↪`, and no character is dropped. */
export function wrapCode(written: Span[], width: number): Line[] {
  const source = spansText(written);
  const tabbed = source.includes("\t");
  const spans = tabbed ? written.map((span) => ({ ...span, text: expandTabs(span.text) })) : written;
  const text = expandTabs(source);
  const hang = Math.max(0, Math.min(text.length - text.trimStart().length, Math.floor(width / 2) - 2));
  const lead: Span[] = [spaces(hang), { text: "↪ ", fg: "faint" }];
  const lines: Line[] = [];
  let start = 0;
  do {
    const room = start === 0 ? width : width - hang - 2;
    let end = fit(text, start, room);
    if (end < text.length) {
      const space = text.slice(start, end).lastIndexOf(" ");
      if (space > room / 2) end = start + space + 1;
    }
    const part = sliceSpans(spans, start, end);
    if (start > 0) lines.push({ spans: [...lead, ...part], gutter: hang + 2, joiner: "" });
    else lines.push(tabbed ? { spans: part, source } : { spans: part });
    start = end;
  } while (start < text.length);
  return lines;
}

/** Outside text of any number of lines, made safe and wrapped as prose. */
export function paragraphs(text: string, width: number, style: Style = {}): Line[] {
  return text.split("\n").flatMap((line) => wrapWords([{ ...style, text: expandTabs(cleanLine(line)) }], width));
}

/** `left` at the margin and `right` against column `width`. The left side gives way first. */
export function spread(left: Span[], right: Span[], width: number): Span[] {
  if (spansWidth(right) === 0) return truncate(left, width);
  const end = truncate(right, Math.max(width - spansWidth(left) - 2, Math.floor(width * 0.6)));
  const start = truncate(left, width - spansWidth(end) - 2);
  return [...start, spaces(width - spansWidth(start) - spansWidth(end)), ...end];
}

/** Items with a faint dot between them. */
export function dotted(items: readonly (Span | Span[] | false | undefined)[]): Span[] {
  return items
    .filter((item) => !!item)
    .flatMap((item, index): Span[] => (index === 0 ? [item].flat() : [{ text: " · ", fg: "faint" }, ...[item].flat()]));
}

/** One of several things that share a row. Those with the lowest `keep` are the first to go. */
export interface Item {
  spans: Span[];
  keep: number;
}

/** Drops whole items until the rest fit. */
export function fitItems(wanted: readonly (Item | false | null | undefined)[], width: number): Span[] {
  let items = wanted.filter((item) => !!item);
  const row = (): Span[] => dotted(items.map(({ spans }) => spans));
  while (items.length > 1 && spansWidth(row()) > width) {
    const least = items.reduce((a, b) => (b.keep <= a.keep ? b : a));
    items = items.filter((item) => item !== least);
  }
  return truncate(row(), width);
}
