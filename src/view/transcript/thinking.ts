import { clock, duration, OUTCOME_COLUMN, phrase } from "../format.ts";
import type { Line, Span } from "../line.ts";
import { Markdown } from "../markdown/markdown.ts";
import { dotted, truncate } from "../wrap.ts";
import type { BlockOf } from "./block.ts";
import { type BlockCanvas, busyMark, gridRow } from "./call.ts";
import { foldNote } from "./output.ts";

const STYLE = { fg: "dim", italic: true } as const;
const THOUGHT_SAMPLE_CHARS = 400;

const arriving = new WeakMap<object, Markdown>();
const dimmed = new WeakMap<Line, Line>();

export function thinkingLines(block: BlockOf<"thinking">, canvas: BlockCanvas): Line[] {
  const { text, settled, startedAt, durationMs } = block;
  const ms = settled ? durationMs : (canvas.now ?? startedAt) - startedAt;
  const time: Span | false = ms !== undefined && ms >= 1000 && { text: settled ? duration(ms) : clock(ms), fg: "dim" };
  const mark: Span = settled ? { text: "∴ ", fg: "faint" } : busyMark(canvas);
  const title: Span = { ...STYLE, text: settled ? "Thought" : "Thinking" };
  if (canvas.expanded) return [gridRow(mark, [title], dotted([time]), canvas.width), ...fullThought(block, canvas)];
  // While it runs, the row follows the latest sentence; afterwards it keeps the first.
  const sample = settled
    ? text.trimStart().slice(0, THOUGHT_SAMPLE_CHARS)
    : text.slice(-THOUGHT_SAMPLE_CHARS).trimEnd();
  const sentence = sample.split(/\n|(?<=[.?!]) /).at(settled ? 0 : -1) ?? "";
  const gist = phrase(sentence.replaceAll("**", ""), { fg: "faint", italic: true });
  const outcome = dotted([time, settled && foldNote(text.trim().split("\n").length)]);
  const subject = truncate(dotted([title, !!gist.text && gist]), Math.min(canvas.width, OUTCOME_COLUMN) - 2);
  return [gridRow(mark, subject, outcome, canvas.width)];
}

function fullThought(block: BlockOf<"thinking">, { width, color }: BlockCanvas): Line[] {
  const markdown = arriving.get(block) ?? new Markdown(2);
  if (block.settled) arriving.delete(block);
  else arriving.set(block, markdown);
  return markdown.layout(block.text, block.settled, { width, color }).lines.map((line) => {
    const dim = dimmed.get(line) ?? { ...line, spans: line.spans.map((span) => ({ ...span, ...STYLE })) };
    dimmed.set(line, dim);
    return dim;
  });
}
