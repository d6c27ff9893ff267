import { clamp } from "./panel.ts";

/** The highlighted row of a list, and the part of the list in view. */
export class ListCursor {
  private top = 0;
  private rows = 1;

  index = 0;

  moveTo(index: number): void {
    this.index = Math.max(0, index);
  }

  /** Moves one row, round the ends. */
  step(direction: 1 | -1, count: number): void {
    this.index = count > 0 ? (this.index + direction + count) % count : 0;
  }

  page(direction: 1 | -1, count: number): void {
    this.index = clamp(this.index + direction * this.rows, 0, count - 1);
  }

  /** The items to show in `rows` rows, each with its index. */
  window<Item>(items: readonly Item[], rows: number): [Item, number][] {
    this.rows = rows;
    this.index = clamp(this.index, 0, items.length - 1);
    this.top = clamp(clamp(this.top, this.index - rows + 1, this.index), 0, items.length - rows);
    return items.slice(this.top, this.top + rows).map((item, offset) => [item, this.top + offset]);
  }
}
