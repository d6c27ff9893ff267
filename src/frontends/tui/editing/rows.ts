import { graphemes, lineEnd, lineStart, previousGrapheme } from "./boundaries.ts";

/** The stretch of a text that one row of the screen shows. */
export interface Row {
  from: number;
  to: number;
}

export const shownText = (text: string): string => text.replaceAll("\t", "  ");

const cells = (text: string): number => Bun.stringWidth(shownText(text));

/** Wraps one line at spaces. Unlike prose, an edited text keeps every character, so that the caret can be anywhere. */
function wrapLine(text: string, start: number, end: number, width: number): Row[] {
  const rows: Row[] = [];
  let [from, at, used, afterSpace] = [start, start, 0, start];
  for (const grapheme of graphemes(text.slice(start, end))) {
    const size = cells(grapheme);
    while (used + size > width && at > from) {
      const to = afterSpace > from ? afterSpace : at;
      rows.push({ from, to });
      from = to;
      used = cells(text.slice(from, at));
    }
    at += grapheme.length;
    used += size;
    if (grapheme === " ") afterSpace = at;
  }
  return [...rows, { from, to: end }];
}

/** The caret's row and at least `reach` more on each side, where the text has them. Lines further off cost nothing. */
export function rowsAround(text: string, caret: number, width: number, reach: number): { rows: Row[]; at: number } {
  const lineAt = (index: number): Row[] => wrapLine(text, lineStart(text, index), lineEnd(text, index), width);
  let rows = lineAt(caret);
  let at = rows.findLastIndex(({ from }) => from <= caret);
  for (let first = rows[0]; first && first.from > 0 && at < reach; first = rows[0]) {
    const earlier = lineAt(first.from - 1);
    rows = earlier.concat(rows);
    at += earlier.length;
  }
  for (let last = rows.at(-1); last && last.to < text.length && rows.length - at <= reach; last = rows.at(-1)) {
    rows = rows.concat(lineAt(last.to + 1));
  }
  return { rows, at };
}

export function columnOf(text: string, row: Row, index: number): number {
  return cells(text.slice(row.from, index));
}

export function indexAtColumn(text: string, row: Row, column: number): number {
  let [at, used] = [row.from, 0];
  for (const grapheme of graphemes(text.slice(row.from, row.to))) {
    used += cells(grapheme);
    if (used > column) return at;
    at += grapheme.length;
  }
  // The end of a wrapped row is the start of the next one.
  return at === lineEnd(text, at) ? at : previousGrapheme(text, at);
}

/** Where the caret lands one row up or down, or nothing at the edge of the text. */
export function verticalTarget(text: string, caret: number, width: number, direction: 1 | -1): number | undefined {
  const { rows, at } = rowsAround(text, caret, width, 1);
  const [current, target] = [rows[at], rows[at + direction]];
  return current && target && indexAtColumn(text, target, columnOf(text, current, caret));
}
