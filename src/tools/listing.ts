import { plural } from "../platform/text.ts";

/** Collects one page of a list, bounded in lines and in bytes. */
export class Listing {
  readonly lines: string[] = [];
  /** A line was turned away. */
  full = false;
  private skipped = 0;

  constructor(
    private room: number,
    private readonly limit: number,
    private readonly offset = 0,
  ) {}

  /** False once the page is full. A line before the offset is never made. */
  add(makeLine: () => string): boolean {
    if (this.skipped++ < this.offset) return true;
    const line = makeLine();
    this.room -= Buffer.byteLength(line) + 1;
    this.full ||= this.lines.length >= this.limit || (this.room < 0 && this.lines.length > 0);
    if (!this.full) this.lines.push(line);
    return !this.full;
  }

  /** The page for the model, or `empty` in its place, with how to get the rest. */
  text(empty: string, notes: string[] = []): string {
    const past = this.skipped > 0 ? `There are only ${plural(this.skipped, "result")}. Use a smaller offset.` : empty;
    const more = `[There is more. Narrow the search, or continue with offset ${this.offset + this.lines.length}.]`;
    return [this.lines.join("\n") || past, ...(this.full ? [more] : []), ...notes].join("\n");
  }
}

export function protectedNote(count: number, atLeast = false): string[] {
  return count > 0 ? [`[Left out: ${atLeast ? "at least " : ""}${plural(count, "protected file")}.]`] : [];
}
