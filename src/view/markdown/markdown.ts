import { type Canvas, drawWatched, type Layout, MIN_WIDTH, narrowed } from "../canvas.ts";
import { colorCode } from "../code.ts";
import { BLANK, indent, type Line, type Span, spaces } from "../line.ts";
import { cleanLine, wrapCode } from "../wrap.ts";
import { type Chunk, Chunker, dedent } from "./chunks.ts";
import { proseLines } from "./prose.ts";

const CODE_MARGIN = 2;

/** Markdown that may still be arriving. Each piece is parsed and laid out once; only the tail is redone. */
export class Markdown {
  private chunker = new Chunker();
  /** The text that the chunker has had. */
  private taken = "";
  private shape = "";
  /** The rows that can no longer change, and the chunk and code line that follow them. */
  private done: Line[] = [];
  private next = { chunk: 0, line: 0 };

  /** `margin` columns are left free before each row. */
  constructor(private readonly margin = 0) {}

  /** `text` is everything so far. */
  layout(text: string, complete: boolean, canvas: Canvas): Layout {
    const whole = complete && !text.endsWith("\n") ? `${text}\n` : text;
    const shape = `${canvas.width} ${canvas.color} ${!canvas.highlighter}`;
    const rewritten = !whole.startsWith(this.taken);
    if (rewritten) Object.assign(this, { chunker: new Chunker(), taken: "" });
    if (rewritten || shape !== this.shape) Object.assign(this, { shape, done: [], next: { chunk: 0, line: 0 } });

    const end = whole.lastIndexOf("\n") + 1;
    if (end > this.taken.length) {
      for (const line of whole.slice(this.taken.length, end - 1).split("\n")) this.chunker.add(cleanLine(line));
      this.taken = whole.slice(0, end);
    }
    const tail = this.draw(complete ? undefined : cleanLine(whole.slice(end)), canvas);
    return { lines: this.done.concat(tail), final: this.done.length };
  }

  /** Moves what has become final into `done`, and returns the rest. `partial` is the line that is still arriving. */
  private draw(partial: string | undefined, canvas: Canvas): Line[] {
    const { chunks, open } = this.chunker;
    const tail: Line[] = [];
    const put = (chunk: Chunk, first: boolean, lines: Line[], final: boolean): void => {
      const target = final ? this.done : tail;
      if (first && chunk.gap && lines.length > 0 && this.done.length + tail.length > 0) target.push(BLANK);
      for (const line of lines) target.push(line);
    };

    for (let index = this.next.chunk; index < chunks.length; index++) {
      const chunk = chunks[index] as Chunk;
      const growing = chunk === open && partial !== undefined;
      const current = index === this.next.chunk;
      let ready = false;
      if (chunk.code) {
        const colors = colorCode(chunk.lines, chunk.code.language, canvas);
        for (let at = current ? this.next.line : 0; at < chunk.lines.length; at++) {
          const final = current && at < colors.ready;
          put(chunk, at === 0, this.codeRows(chunk, colors.spansOf(at), canvas), final);
          if (final) this.next.line = at + 1;
        }
        ready = colors.ready === chunk.lines.length;
        // It may be the start of the closing fence.
        if (growing && /[^\s`~]/.test(partial))
          put(
            chunk,
            chunk.lines.length === 0,
            this.codeRows(chunk, [{ text: dedent(partial, chunk.margin) }], canvas),
            false,
          );
      } else if (!growing) {
        const prose = drawWatched(canvas, (watched) => this.proseRows(chunk, chunk.lines.join("\n"), watched));
        ready = prose.ready;
        put(chunk, true, prose.drawn, current && ready);
      }
      if (current && ready && !growing) this.next = { chunk: index + 1, line: 0 };
    }

    if (partial === undefined || open?.code) return tail;
    const fork = this.chunker.fork();
    // A lone mark could still become a bullet, a heading, a rule or a fence.
    if (/[^\s`#*=|-]/.test(partial)) fork.add(partial);
    const plain = { ...canvas, highlighter: undefined };
    for (const chunk of fork.chunks)
      put(
        chunk,
        true,
        this.proseRows(chunk, chunk === fork.open ? healed(chunk.lines) : chunk.lines.join("\n"), plain),
        false,
      );
    return tail;
  }

  private proseRows(chunk: Chunk, source: string, canvas: Canvas): Line[] {
    const margin = this.marginOf(chunk.margin, canvas);
    return this.placed(proseLines(source, narrowed(canvas, margin)), margin);
  }

  private codeRows(chunk: Chunk, spans: Span[], canvas: Canvas): Line[] {
    const margin = this.marginOf(chunk.margin + CODE_MARGIN, canvas);
    return this.placed(wrapCode(spans, narrowed(canvas, margin).width), margin);
  }

  private marginOf(wanted: number, { width }: Canvas): number {
    return Math.max(0, Math.min(this.margin + wanted, Math.floor(width / 3), width - MIN_WIDTH));
  }

  private placed(lines: Line[], margin: number): Line[] {
    return margin > 0 ? indent(lines, [spaces(margin)]) : lines;
  }
}

/** Closes what the last line has left open, so that its marks do not flash up before their partners arrive. */
function healed(lines: readonly string[]): string {
  const last = lines.at(-1) ?? "";
  const source = lines.join("\n");
  const header = /^\|[ |:-]*$/.test(last) ? lines.at(-2) : last;
  const at = header === undefined ? -1 : lines.lastIndexOf(header);
  if (header?.startsWith("|") && !lines[at - 1]?.startsWith("|")) {
    const cells = header.replace(/\|\s*$/, "").split("|").length - 1;
    return [...lines.slice(0, at + 1), `|${"-|".repeat(cells)}`].join("\n");
  }
  const outsideCode = last.replace(/`[^`]*`/g, "");
  if (outsideCode.includes("`")) return source.endsWith("`") ? source.slice(0, -1) : `${source}\``;
  if (outsideCode.split("**").length % 2 === 0)
    return source.endsWith("**") ? source.slice(0, -2) : `${source.replace(/\*$/, "").trimEnd()}**`;
  return source;
}

export function markdownLines(text: string, canvas: Canvas): Line[] {
  return new Markdown().layout(text, true, canvas).lines;
}
