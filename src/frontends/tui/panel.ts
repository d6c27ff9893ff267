import type { Canvas } from "../../view/canvas.ts";
import { phrase } from "../../view/format.ts";
import { type Line, type Span, type Style, sliceSpans, spaces, spansText, spansWidth } from "../../view/line.ts";
import type { ColorKey } from "../../view/theme/keys.ts";
import { dotted, truncate } from "../../view/wrap.ts";

/** Rows of the screen, and where among them the terminal's cursor stands. */
export interface Panel {
  lines: Line[];
  cursor?: { row: number; column: number };
}

/** Puts panels and rows one under another. */
export function stack(...parts: (Panel | Line[] | Line | false | undefined)[]): Panel {
  const whole: Panel = { lines: [] };
  for (const part of parts) {
    if (!part) continue;
    const { lines, cursor }: Panel = "lines" in part ? part : { lines: [part].flat() };
    if (cursor) whole.cursor = { ...cursor, row: cursor.row + whole.lines.length };
    whole.lines.push(...lines);
  }
  return whole;
}

/** The last `rows` rows of a panel. */
export function bottomOf({ lines, cursor }: Panel, rows: number): Panel {
  const cut = Math.max(0, lines.length - rows);
  const row = (cursor?.row ?? -1) - cut;
  return { lines: lines.slice(cut), cursor: cursor && row >= 0 ? { ...cursor, row } : undefined };
}

/** A line across the screen, with words set into its ends. */
export function rule(width: number, fg: ColorKey, left?: Span, right?: Span): Line {
  const dashes = (count: number): Span => ({ text: "─".repeat(Math.max(0, count)), fg });
  const label = (span: Span | undefined, room: number): Span[] =>
    span && room > 8 ? [spaces(1), ...truncate([span], room - 2), spaces(1)] : [];
  const end = label(right, width - 2);
  const start = label(left, width - 2 - spansWidth(end));
  return { spans: [dashes(1), ...start, dashes(width - 2 - spansWidth([...start, ...end])), ...end, dashes(1)] };
}

/** Key hints, on as many rows as they need. None is split. */
export function hints(items: (string | false | undefined)[], width: number, fg: ColorKey = "faint"): Line[] {
  const rows: Span[][] = [];
  for (const span of items.flatMap((text) => (text ? [phrase(text, { fg })] : []))) {
    const row = rows.at(-1);
    if (row && spansWidth(dotted([...row, span])) <= width - 2) row.push(span);
    else rows.push([span]);
  }
  return rows.map((row) => ({ spans: truncate([spaces(2), ...dotted(row)], width) }));
}

/** Restyles the stretch of a line between two offsets into its text. */
export function restyle(line: Line, from: number, to: number, style: Style): Line {
  const middle = sliceSpans(line.spans, from, to).map((span) => ({ ...span, ...style }));
  const { length } = spansText(line.spans);
  return { ...line, spans: [...sliceSpans(line.spans, 0, from), ...middle, ...sliceSpans(line.spans, to, length)] };
}

export function selectedStyle({ color }: Canvas): Style {
  return color ? { fg: "selection_fg", bg: "selection_bg" } : { inverse: true };
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
