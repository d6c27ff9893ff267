import { copyText, type Line, type Style, sliceSpans, spansText } from "../../../view/line.ts";
import { NON_SPACE, nextGrapheme, skip } from "../editing/boundaries.ts";
import { indexAtColumn } from "../editing/rows.ts";
import { restyle } from "../panel.ts";
import { comparePlaces, type Document, type Place, type PlacedLine } from "./document.ts";

/** A stretch of one row, as offsets into its text. */
export interface Spot extends Place {
  from: number;
  to: number;
}

/** The character in a column of the screen, or the word around it. */
export function spotAt({ block, row, line }: PlacedLine, column: number, word = false): Spot {
  const text = spansText(line.spans);
  const at = indexAtColumn(text, { from: 0, to: text.length }, column);
  if (!word) return { block, row, from: at, to: nextGrapheme(text, at) };
  const inWord = (grapheme: string): boolean => NON_SPACE.test(grapheme) && !"()[]{}<>\"'`,;".includes(grapheme);
  return { block, row, from: skip(text, at, -1, inWord), to: skip(text, at, 1, inWord) };
}

/** Selected text. It is tied to the transcript, not the screen, so it can be scrolled and grow past the view. */
export class Selection {
  private readonly start: Spot;
  private readonly end: Spot;

  constructor(one: Spot, other: Spot) {
    [this.start, this.end] = (comparePlaces(one, other) || one.from - other.from) <= 0 ? [one, other] : [other, one];
  }

  mark(row: PlacedLine, style: Style): Line {
    const range = this.rangeIn(row);
    return range ? restyle(row.line, range.from, range.to, style) : row.line;
  }

  /** As it was written: without gutters, and with wrapped lines whole. */
  text(document: Document): string {
    const lines: Line[] = [];
    for (const placed of document.after(this.start)) {
      const range = this.rangeIn(placed);
      if (!range) break;
      const { line } = placed;
      const whole = range.from === (line.gutter ?? 0) && range.to >= spansText(line.spans).trimEnd().length;
      lines.push(whole ? line : { joiner: line.joiner, spans: sliceSpans(line.spans, range.from, range.to) });
    }
    return copyText(lines);
  }

  private rangeIn(row: PlacedLine): { from: number; to: number } | undefined {
    const [afterStart, afterEnd] = [comparePlaces(row, this.start), comparePlaces(row, this.end)];
    if (afterStart < 0 || afterEnd > 0) return undefined;
    const from = Math.max(row.line.gutter ?? 0, afterStart === 0 ? this.start.from : 0);
    return { from, to: Math.max(from, afterEnd === 0 ? this.end.to : spansText(row.line.spans).length) };
  }
}
