import { printable } from "../../../platform/text.ts";
import { type Line, type Span, type Style, spaces, spansWidth } from "../../../view/line.ts";
import { truncate } from "../../../view/wrap.ts";
import { clamp, type Panel, restyle } from "../panel.ts";
import { graphemes } from "./boundaries.ts";
import { Editor } from "./editor.ts";
import { columnOf, rowsAround, shownText, verticalTarget } from "./rows.ts";

export interface FieldLook {
  /** Stands before the first row. */
  lead: Span[];
  width: number;
  maxRows: number;
  /** Shown faintly after the text. */
  ghost?: string;
  secret?: boolean;
  /** Stretches of a row to pick out. */
  marks?: [pattern: RegExp, style: Style][];
  selected?: { from: number; to: number; style: Style };
}

/** Text from a clipboard, a file or the session, as an editor may hold it. */
export function editable(text: string): string {
  return printable(text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n")).toWellFormed();
}

/** An editor on the screen. */
export class Field extends Editor {
  /** The width of the text when it was last drawn, and the caret's row then. */
  private columns = 80;
  private shown = { caretRow: 0, rowStart: 0 };

  /** Returns false at the edge of the text. */
  moveRow(direction: 1 | -1): boolean {
    const target = verticalTarget(this.text, this.caret, this.columns, direction);
    this.caret = target ?? this.caret;
    return target !== undefined;
  }

  /** Turns a backslash before the caret into a new line. Returns whether there was one. */
  continueLine(): boolean {
    const continues = this.text[this.caret - 1] === "\\";
    if (continues) this.replace(this.caret - 1, this.caret, "\n");
    return continues;
  }

  /** For a field of one line. */
  insertFlat(text: string): void {
    this.insert(text.trim().replace(/\s*\n\s*/g, " "));
  }

  render({ lead, width, maxRows, ghost, secret, marks = [], selected }: FieldLook): Panel {
    const masked = (part: string): string => (secret ? "•".repeat(graphemes(part).length) : part);
    const text = masked(this.text);
    const caret = secret ? masked(this.text.slice(0, this.caret)).length : this.caret;
    const margin = spansWidth(lead);
    // One column stays free for the cursor at the end of a full row.
    this.columns = Math.max(2, width - margin - 1);
    const { rows, at } = rowsAround(text, caret, this.columns, maxRows);

    // The text scrolls only once the caret leaves the rows in view.
    const moved = at - rows.findLastIndex(({ from }) => from <= this.shown.rowStart);
    const wanted = at - clamp(this.shown.caretRow + moved, 0, maxRows - 1);
    const top = clamp(wanted, 0, Math.max(0, rows.length - maxRows));
    const visible = rows.slice(top, top + maxRows);
    const row = rows[at] ?? { from: 0, to: 0 };
    this.shown = { caretRow: at - top, rowStart: row.from };

    const lines = visible.map(({ from, to }, index): Line => {
      const shown = shownText(text.slice(from, to));
      let line: Line = { spans: [{ text: shown }] };
      for (const [pattern, style] of marks) {
        for (const match of shown.matchAll(pattern)) {
          line = restyle(line, match.index, match.index + match[0].length, style);
        }
      }
      if (selected && selected.from < to && selected.to > from) {
        const offset = (at: number): number => shownText(text.slice(from, clamp(at, from, to))).length;
        line = restyle(line, offset(selected.from), offset(selected.to), selected.style);
      }
      const more = index === 0 && from > 0 ? "↑" : index === visible.length - 1 && to < text.length ? "↓" : " ";
      const start: Span[] = from === 0 ? lead : [{ text: more, fg: "faint" }, spaces(margin - 1)];
      const end: Span[] = ghost && to === text.length ? [{ text: ghost, fg: "faint" }] : [];
      return { spans: truncate([...start, ...line.spans, ...end], width) };
    });
    return { lines, cursor: { row: at - top, column: margin + columnOf(text, row, caret) } };
  }
}
