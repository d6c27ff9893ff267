import { BLANK, type Line, spansText } from "../../../view/line.ts";
import { hints } from "../panel.ts";
import { type Document, HEADER, type Place } from "./document.ts";

/** How much of a resumed conversation is printed. */
const RESUMED_BLOCKS = 200;
/** No terminal is taller. */
const REMEMBERED_ROWS = 500;

const ink = (lines: readonly Line[]): number =>
  lines.reduce((sum, { spans }) => sum + spansText(spans).replace(/\s/g, "").length, 0);

/** Inline mode: hands each row of the transcript to the terminal once, when it can no longer change. */
export class Scrollback {
  private next: Place = { block: HEADER, row: 0 };
  /** The id of the block that `next` lies in. A retry may put another in its place. */
  private nextId?: number;
  /** How much of that block is printed, in a measure that does not depend on the width. */
  private nextInk = 0;
  private pending: Line[] = [];
  private printed: Line[] = [];

  constructor(private readonly document: Document) {}

  /** Begins with a new transcript, below what is there. */
  restart(width: number): void {
    const skipped = this.document.blocks.length - RESUMED_BLOCKS;
    if (this.printed.length > 0) this.pending.push(BLANK);
    this.next = { block: skipped > 0 ? skipped : HEADER, row: 0 };
    if (skipped <= 0) return;
    this.pending.push(
      ...this.document.layout(HEADER).lines,
      ...hints(["Earlier output is left out", "/export"], width),
    );
  }

  /** ctrl+o. Returns false if nothing is folded. */
  printLastExpanded(): boolean {
    const index = this.document.blocks.findLastIndex(({ settled, expandable }) => settled && expandable);
    if (index >= 0) this.pending = this.pending.concat(this.document.layout(index, true).lines);
    return index >= 0;
  }

  /** The rows that have become final since the last call. `all` takes the unfinished ones too. */
  take(all = false): Line[] {
    const rows = this.pending.concat(this.advance(all));
    this.pending = [];
    this.document.forgetFarFrom(this.next.block);
    if (rows.length > 0) this.printed = this.printed.concat(rows).slice(-REMEMBERED_ROWS);
    return rows;
  }

  /** The end of what may still change. */
  live(rows: number): Line[] {
    const { document, next } = this;
    const lines: Line[] = [];
    for (const { block, row, line } of document.before(document.end).take(Math.max(0, rows))) {
      if (block < next.block || (block === next.block && row < next.row)) break;
      lines.unshift(line);
    }
    return lines;
  }

  /** After a resize has cleared the screen: prints again, at the new width, the text of the last `rows` rows,
   * and all that has become final since them. */
  replay(rows: number): void {
    const begun = this.next.row > 0 && this.document.blocks[this.next.block]?.id === this.nextId;
    let owed = ink(rows > 0 ? this.printed.slice(-rows) : []) - (begun ? this.nextInk : 0);
    this.next.row = 0;
    owed += ink(this.advance(false));
    const again: Line[] = [];
    for (const { line } of this.document.before(this.next)) {
      if (owed <= 0) break;
      owed -= ink([line]);
      again.push(line);
    }
    [this.pending, this.printed] = [this.pending.concat(again.reverse()), []];
  }

  private advance(all: boolean): Line[] {
    const { document } = this;
    const parts: Line[][] = [];
    if (this.next.block > document.blocks.length) this.next = document.end;
    if (document.blocks[this.next.block]?.id !== this.nextId) this.next.row = 0;
    while (this.next.block < document.blocks.length) {
      const { block, row } = this.next;
      const { lines, final } = document.layout(block);
      const upTo = all ? lines.length : final;
      const settled = document.blocks[block]?.settled ?? true;
      const part = lines.slice(row, upTo);
      parts.push(part);
      this.nextInk = (row > 0 ? this.nextInk : 0) + ink(part);
      const done = all || (settled && final === lines.length);
      this.next = done ? { block: block + 1, row: 0 } : { block, row: Math.max(row, upTo) };
      if (!done) break;
    }
    // Code is printed once it has its colours. Those of the blocks behind are asked for now, not one after another.
    for (let block = this.next.block + 1; block < document.blocks.length; block++) document.layout(block);
    this.nextId = document.blocks[this.next.block]?.id;
    return parts.flat();
  }
}
