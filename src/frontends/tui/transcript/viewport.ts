import type { Document, Place, PlacedLine } from "./document.ts";

/** The part of the transcript that full screen shows. */
export class Viewport {
  /** What was last drawn. */
  rows: PlacedLine[] = [];
  height = 1;
  /** The top row. Without one, the view follows the end. */
  private anchor?: Place;

  constructor(private readonly document: Document) {}

  get following(): boolean {
    return this.anchor === undefined;
  }

  layOut(height: number): PlacedLine[] {
    const { document } = this;
    this.height = height;
    if (this.anchor) {
      this.rows = document
        .after(this.anchor)
        .take(height + 1)
        .toArray();
      if (this.rows.length > height) this.rows.pop();
      else this.anchor = undefined;
    }
    if (!this.anchor) this.rows = document.before(document.end).take(height).toArray().reverse();
    document.forgetFarFrom(this.rows[0]?.block ?? 0);
    return this.rows;
  }

  /** Keeps the top row where it is, for as long as there is more below the view. */
  hold(): void {
    this.anchor ??= this.rows[0];
  }

  /** For when blocks change their length: the top block stays, from its first row. */
  holdBlock(): void {
    if (this.anchor) this.anchor = { block: this.anchor.block, row: 0 };
  }

  /** Puts a place at the top; without one, follows the end again. */
  jump(place?: Place): void {
    this.anchor = place;
  }

  scroll(rows: number): void {
    const top = this.anchor ?? (rows < 0 ? this.rows[0] : undefined);
    if (!top) return;
    const passed = rows < 0 ? this.document.before(top).take(-rows) : this.document.after(top).take(rows + 1);
    this.anchor = passed.toArray().at(-1) ?? top;
  }

  /** Two rows stay in view from one page to the next. */
  page(pages: number): void {
    this.scroll(Math.trunc(pages * Math.max(2, this.height - 2)));
  }

  reveal(place: Place): void {
    this.hold();
    if (this.rows.some(({ block, row }) => block === place.block && row === place.row)) return;
    this.jump(place);
    this.scroll(-Math.floor(this.height / 2));
  }
}
