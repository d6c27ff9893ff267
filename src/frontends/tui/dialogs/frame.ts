import { plural } from "../../../platform/text.ts";
import type { View } from "../../../protocol/view.ts";
import { type Canvas, narrowed } from "../../../view/canvas.ts";
import { OUTCOME_COLUMN, phrase } from "../../../view/format.ts";
import { indent, type Line, spaces, spansWidth } from "../../../view/line.ts";
import { renderView } from "../../../view/views.ts";
import { paragraphs, spread } from "../../../view/wrap.ts";
import type { Focus } from "../keys/focus.ts";
import { clamp, hints, type Panel } from "../panel.ts";

export interface Dialog extends Focus {
  /** At most `rows` rows. `focused` is false while keys go to the draft. */
  render(canvas: Canvas, rows: number, focused: boolean): Panel;
  scroll?(rows: number): void;
  /** What the user has written here in their own words. */
  readonly written?: string;
}

/** The question, with where it applies at the right, or below where that has no room. */
export function titleLines(title: string, place: string | undefined, width: number): Line[] {
  const lines = indent(paragraphs(title, width - 2, { bold: true }), [{ text: "? ", fg: "warning", bold: true }]);
  if (!place) return lines;
  const right = [phrase(place, { fg: "dim" })];
  const [{ spans } = { spans: [] }, ...more] = lines;
  const edge = Math.min(width, OUTCOME_COLUMN);
  if (more.length === 0 && spansWidth([...spans, ...right]) + 2 <= edge) return [{ spans: spread(spans, right, edge) }];
  return [...lines, ...prose(place, width)];
}

export function prose(text: string, width: number): Line[] {
  return indent(paragraphs(text, width - 2, { fg: "dim" }), [spaces(2)]);
}

/** A view that opens at its top and scrolls where it is too long. */
export class Pane {
  private top = 0;
  private rows = 1;
  private drawn?: { key: string; lines: Line[] };

  constructor(
    readonly view: View,
    private readonly margin = 2,
  ) {}

  lines(canvas: Canvas): Line[] {
    const key = `${canvas.width} ${canvas.highlighter?.version}`;
    if (this.drawn?.key !== key) {
      this.drawn = { key, lines: indent(renderView(this.view, narrowed(canvas, this.margin)), [spaces(this.margin)]) };
    }
    return this.drawn.lines;
  }

  scroll(rows: number): void {
    this.top += rows;
  }

  /** Returns false if the whole view is showing. */
  page(direction: 1 | -1): boolean {
    this.scroll(direction * Math.max(1, this.rows - 2));
    return (this.drawn?.lines.length ?? 0) > this.rows;
  }

  /** The last row says how much is out of sight, so that nothing is approved unknowingly. */
  render(canvas: Canvas, rows: number): Line[] {
    const lines = this.lines(canvas);
    this.rows = Math.max(1, rows);
    if (lines.length <= this.rows) return lines;
    const room = this.rows - 1;
    this.top = clamp(this.top, 0, lines.length - room);
    const below = lines.length - this.top - room;
    const unseen = [below > 0 && `↓ ${plural(below, "more line")}`, this.top > 0 && `↑ ${this.top} above`];
    const note = hints([...unseen, "pgup/pgdn scroll"], canvas.width, "warning").slice(0, 1);
    return [...lines.slice(this.top, this.top + room), ...note];
  }
}
