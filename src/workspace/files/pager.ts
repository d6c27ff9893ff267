export interface Range {
  /** The first line, counting from 1. */
  offset?: number;
  limit?: number;
  maxBytes: number;
}

export interface Page {
  lines: string[];
  startLine: number;
  /** How many lines went by, which is the total when there is no `more`. */
  linesSeen: number;
  more: boolean;
  /** Whether a line was too long to show in full. */
  cut: boolean;
}

const DEFAULT_LINES = 2000;
const MAX_LINE_CHARS = 8000;
const NUMBER_BYTES = 8;
const MAX_BYTES_PER_CHAR = 3;

/** Picks a range of lines out of text that arrives in pieces, holding no more than it will show. */
export class Pager {
  private readonly page: Page;
  private readonly limit: number;
  private readonly lineChars: number;
  private room: number;
  private line = "";
  private lineLength = 0;

  constructor({ offset, limit, maxBytes }: Range) {
    this.page = { lines: [], startLine: offset || 1, linesSeen: 0, more: false, cut: false };
    this.limit = limit || DEFAULT_LINES;
    this.room = maxBytes;
    this.lineChars = Math.min(Math.floor(maxBytes / MAX_BYTES_PER_CHAR), limit === 1 ? Infinity : MAX_LINE_CHARS);
  }

  /** Returns false once the page is full and more text is known to follow. */
  push(text: string): boolean {
    const { page } = this;
    for (let start = 0; start < text.length; ) {
      page.more ||= page.lines.length >= this.limit;
      if (page.more) return false;
      const newline = text.indexOf("\n", start);
      const end = newline < 0 ? text.length : newline;
      if (page.linesSeen + 1 >= page.startLine) {
        this.line += text.slice(start, Math.min(end, start + this.lineChars - this.line.length));
      }
      this.lineLength += end - start;
      if (newline >= 0) this.endLine();
      start = end + 1;
    }
    return !page.more;
  }

  finish(): Page {
    if (this.lineLength > 0 && !this.page.more) this.endLine();
    return this.page;
  }

  private endLine(): void {
    const { page, line, lineLength } = this;
    this.line = "";
    this.lineLength = 0;
    if (++page.linesSeen < page.startLine) return;
    const rest = lineLength - line.length;
    const shown = rest > 0 ? `${line}[… ${rest} more characters]` : line.endsWith("\r") ? line.slice(0, -1) : line;
    this.room -= Buffer.byteLength(shown) + NUMBER_BYTES;
    page.more = this.room < 0 && page.lines.length > 0;
    if (page.more) return;
    page.cut ||= rest > 0;
    page.lines.push(shown);
  }
}

export function pageOf(text: string, range: Range): Page {
  const pager = new Pager(range);
  pager.push(text);
  return pager.finish();
}

export function numbered(lines: readonly string[], startLine: number): string {
  return lines.map((line, index) => `${startLine + index}\t${line}`).join("\n");
}

export function countLines(text: string): number {
  let count = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** What the model must know about a page: that it is empty or partial, and how to get the rest. */
export function pageNotes({ lines, startLine, linesSeen, more, cut }: Page, totalLines?: number): string[] {
  if (linesSeen === 0) return ["[The file is empty.]"];
  if (lines.length === 0) return [`[The file ends at line ${linesSeen}. Use a smaller offset.]`];
  const next = startLine + lines.length;
  const total = totalLines === undefined ? "" : ` of ${totalLines}`;
  return [
    ...(more ? [`[Lines ${startLine}-${next - 1}${total}. Continue with offset ${next}.]`] : []),
    ...(cut ? ["[Long lines were cut. Grep shows the text around a match in one.]"] : []),
  ];
}
