/** A run of source lines that can be drawn without looking at any other. */
export interface Chunk {
  lines: string[];
  /** Set for fenced code, whose `lines` leave the fences out. */
  code?: { fence: string; language: string };
  /** The source's own indentation, taken off `lines`. */
  margin: number;
  /** A blank row goes before it. */
  gap: boolean;
  chars: number;
  /** Set once the chunk has become a table. */
  columns?: number;
}

const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,})\s*([^\s{:,]*)/;
const ITEM = /^( *)(?:[-*+]|(\d{1,9})[.)]) +(?=\S)/;
const TABLE_RULE = /^[ |:]*-[ |:-]*$/;
/** Keeps the cost of redrawing the last chunk from growing with the answer. */
const LONGEST_CHUNK = 8000;

/** Whether a line ends the code that `fence` began. A fence set well inside the code belongs to it. */
function closes(line: string, fence: string, margin: number): boolean {
  const mark = line.trim();
  return mark.startsWith(fence) && /^(`+|~+)$/.test(mark) && line.indexOf(mark) < margin + 4;
}

/** The parser drops a row's extra cells. So a pipe in code, or after the last column's start, is escaped. */
function withinColumns(row: string, columns: number): string {
  let cells = 1;
  const [first, last] = [row.search(/\S/), row.trimEnd().length - 1];
  return row.replace(/\\.|`[^`]*`|\|/g, (part, at: number) => {
    if (part !== "|") return part.replace(/(?<!\\)\|/g, "\\|");
    return at === first || at === last || cells++ < columns ? part : "\\|";
  });
}

/** Takes up to `margin` spaces off a line. */
export function dedent(line: string, margin: number): string {
  return line.slice(Math.min(margin, line.search(/[^ ]|$/)));
}

/**
 * Cuts Markdown into chunks as its lines arrive: paragraphs, outer list items and fenced code.
 * A line only ever joins the last chunk or starts another, so the way text was split in transit cannot matter.
 */
export class Chunker {
  chunks: Chunk[] = [];
  /** The last chunk, while it takes lines. */
  open?: Chunk;
  private afterBlank = false;
  private inList = false;
  /** The last outer item's number as written and as shown, for lists that number every item 1. */
  private item?: { written: number; shown: number };
  /** A fence that opened on a list item's own line, which the parser deals with. */
  private inner?: { fence: string; margin: number };

  add(line: string): void {
    const { open } = this;
    if (open?.code) {
      if (closes(line, open.code.fence, open.margin)) this.open = undefined;
      else open.lines.push(dedent(line, open.margin));
    } else if (open && this.inner) {
      if (closes(line, this.inner.fence, this.inner.margin)) this.inner = undefined;
      open.lines.push(dedent(line, open.margin));
    } else if (line.trim() === "") {
      this.afterBlank = true;
    } else {
      this.addProse(line.replace(/^\t+/, (tabs) => "    ".repeat(tabs.length)));
      this.afterBlank = false;
    }
  }

  /** A copy that holds only the open chunk, on which to try a line that is still arriving. */
  fork(): Chunker {
    const open = this.open && { ...this.open, lines: [...this.open.lines] };
    return Object.assign(new Chunker(), this, { open, chunks: open ? [open] : [] });
  }

  private addProse(line: string): void {
    const { open, afterBlank } = this;
    const margin = line.search(/\S/);
    const fence = FENCE.exec(line);
    const item = ITEM.exec(line);
    if (margin === 0 && !item && (afterBlank || fence || !open)) {
      this.inList = false;
      if (!fence) this.item = undefined;
    }
    if (fence && (margin < 4 || this.inList)) {
      this.start(margin, true).code = { fence: fence[2] ?? "", language: fence[3] ?? "" };
      return;
    }

    const outer = margin <= (open?.margin ?? margin) && (margin < 4 || this.inList);
    // "2019. " in the middle of a paragraph is not a list.
    const startsItem = item && outer && (this.inList || afterBlank || !open || (item[2] ?? "1") === "1");
    let chunk = open;
    if (!chunk || startsItem || (afterBlank && outer)) {
      const gap = afterBlank || !open || /^#|^\|/.test(open.lines.at(-1) ?? "");
      chunk = this.start(this.inList ? margin : 0, gap);
    } else if (chunk.chars > LONGEST_CHUNK) {
      const head = TABLE_RULE.test(chunk.lines[1] ?? "") ? chunk.lines.slice(0, 2) : [];
      chunk = this.start(head.length > 0 ? chunk.margin : margin, afterBlank || head.length > 0);
      chunk.lines.push(...head);
    } else if (afterBlank) chunk.lines.push("");

    if (startsItem) this.inList = true;
    const inner = item && FENCE.exec(line.slice(item[0].length));
    if (inner) this.inner = { fence: inner[2] ?? "", margin: item[0].length };
    const text = startsItem && margin === 0 ? this.numbered(line, item[2]) : line;
    // A link's definition is shown as it stands: its use lies in a chunk that is already drawn.
    const kept = dedent(text, chunk.margin).replace(/^\[(?=[^\]]+\]:)/, "\\[");
    chunk.lines.push(chunk.columns ? withinColumns(kept, chunk.columns) : kept);
    if (line.includes("|") && TABLE_RULE.test(line)) chunk.columns = line.match(/-+/g)?.length;
    chunk.chars += line.length;
  }

  private numbered(line: string, digits: string | undefined): string {
    const written = Number(digits);
    const shown = this.item?.written === written ? this.item.shown + 1 : written;
    this.item = digits ? { written, shown } : undefined;
    return digits ? shown + line.slice(digits.length) : line;
  }

  private start(margin: number, gap: boolean): Chunk {
    this.open = { lines: [], margin, gap, chars: 0 };
    this.chunks.push(this.open);
    return this.open;
  }
}
