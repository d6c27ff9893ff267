import { type Line, type Style, spansText } from "../../../view/line.ts";
import { PackedBlock } from "../../../view/transcript/packing.ts";
import { Field } from "../editing/field.ts";
import type { Actions, Context } from "../keys/defaults.ts";
import type { Focus } from "../keys/focus.ts";
import type { Key } from "../keys/key.ts";
import { restyle } from "../panel.ts";
import type { Document, PlacedLine } from "./document.ts";
import type { Viewport } from "./viewport.ts";

/** A search that takes longer than this lets a frame and the next key through. */
const SLICE_MS = 4;

/** A match, as a stretch of each row that it lies on. */
type Match = { row: number; from: number; to: number }[];

/** Matches in a block's lines, read as they were before wrapping. */
export function findIn(lines: readonly Line[], query: string): Match[] {
  let text = "";
  const rows = lines.map(({ spans, gutter = 0, joiner = "\n" }) => {
    text += joiner;
    const start = text.length;
    text += spansText(spans).slice(gutter);
    return { start, end: text.length, gutter };
  });
  let first = 0;
  return Array.from(text.matchAll(new RegExp(RegExp.escape(query), "gi")), ({ index, 0: found }) => {
    const match: Match = [];
    while ((rows[first]?.end ?? index) < index) first++;
    for (let row = first, at = rows[row]; at && at.start < index + found.length; at = rows[++row]) {
      const offset = at.gutter - at.start;
      match.push({
        row,
        from: Math.max(index, at.start) + offset,
        to: Math.min(index + found.length, at.end) + offset,
      });
    }
    return match;
  });
}

/** All the text inside a value, less the bulk that is never shown. */
function textIn(value: unknown): string {
  if (typeof value === "string") return value;
  if (value instanceof PackedBlock) return textIn(value.unpack());
  let text = "";
  if (typeof value !== "object") return text;
  for (const key in value) if (key !== "data") text += ` ${textIn(value[key as keyof typeof value])}`;
  return text;
}

/** Matches the query's words with any marks between them. It spares laying out blocks that cannot hold a match. */
function roughly(query: string): RegExp {
  const words = query.match(/[\p{L}\p{N}]+/gu) ?? [query.trim()];
  return new RegExp(words.map((word) => RegExp.escape(word)).join("[^a-z0-9]+"), "i");
}

/** ctrl+f: finds text in the transcript, folded output included, from the end backwards. */
export class TranscriptSearch implements Focus {
  readonly field: Field = new Field();
  /** Why the last key found nothing. */
  outcome = "";
  private current?: { block: number; index: number };
  /** The search that is under way. It yields after each block. */
  private scan?: Iterator<void>;
  private readonly found = new WeakMap<readonly Line[], { query: string; matches: Match[] }>();

  readonly actions: Actions = {
    "transcript:older": () => this.step(-1),
    "transcript:newer": () => this.step(1),
    "transcript:exit": () => {
      this.scan = undefined;
      this.close();
    },
  };

  constructor(
    private readonly document: Document,
    private readonly viewport: Viewport,
    private readonly close: () => void,
    private readonly redraw: () => void,
  ) {}

  contexts(): Context[] {
    return ["Transcript"];
  }

  press(key: Key): boolean {
    const { text } = this.field;
    this.field.press(key);
    if (this.field.text !== text) this.restart();
    return true;
  }

  paste(text: string): boolean {
    this.field.insertFlat(text);
    this.restart();
    return true;
  }

  mark({ block, row, line }: PlacedLine, style: Style): Line {
    let marked = line;
    this.matches(block).forEach((match, index) => {
      const current = block === this.current?.block && index === this.current.index;
      const look: Style = current ? { fg: "warning", inverse: true, bold: true } : style;
      for (const part of match) if (part.row === row) marked = restyle(marked, part.from, part.to, look);
    });
    return marked;
  }

  private matches(block: number, expanded?: boolean): Match[] {
    const query = this.field.text;
    if (!query.trim()) return [];
    const { lines } = this.document.layout(block, expanded);
    const known = this.found.get(lines);
    const matches = known?.query === query ? known.matches : findIn(lines, query);
    this.found.set(lines, { query, matches });
    return matches;
  }

  private restart(): void {
    [this.current, this.outcome, this.scan] = [undefined, "", undefined];
    this.step(-1);
  }

  private step(direction: 1 | -1): void {
    // A step counts from the match that is still being looked for.
    while (this.scan?.next().done === false);
    this.scan = this.seek(direction);
    this.proceed(this.scan);
  }

  private proceed(scan: Iterator<void>): void {
    if (scan !== this.scan) return;
    const pauseAt = performance.now() + SLICE_MS;
    while (!scan.next().done) {
      if (performance.now() < pauseAt) continue;
      setTimeout(() => this.proceed(scan), 1);
      return;
    }
    this.redraw();
  }

  private *seek(direction: 1 | -1): Generator<void> {
    const { document, current } = this;
    if (!this.field.text.trim()) return;
    const sketch = roughly(this.field.text);
    const inView = new Set(this.viewport.rows.map((row) => row.block));
    for (let block = current?.block ?? document.blocks.length - 1; document.blocks[block]; block += direction) {
      yield;
      const content = document.blocks[block];
      if (!inView.has(block) && !sketch.test(textIn(content))) continue;
      const folded = content?.expandable && !document.isExpanded(block);
      if (folded && this.matches(block, true).length > this.matches(block).length) document.toggle(block);
      const matches = this.matches(block);
      const index = block === current?.block ? current.index + direction : direction > 0 ? 0 : matches.length - 1;
      const [part] = matches[index] ?? [];
      if (!part) continue;
      [this.current, this.outcome] = [{ block, index }, ""];
      this.viewport.reveal({ block, row: part.row });
      return;
    }
    this.outcome = current ? `No ${direction < 0 ? "older" : "newer"} match` : "No match";
  }
}
