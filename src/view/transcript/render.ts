import { plural } from "../../platform/text.ts";
import type { Problem } from "../../protocol/problem.ts";
import { drawWatched, type Layout, MIN_WIDTH, narrowed } from "../canvas.ts";
import { clock, phrase, SPINNER_MS, tokenCount } from "../format.ts";
import { BLANK, indent, type Line, type Span, type Style, spaces } from "../line.ts";
import { Markdown, markdownLines } from "../markdown/markdown.ts";
import { renderView } from "../views.ts";
import { dotted, paragraphs, wrapWords } from "../wrap.ts";
import type { Block, BlockOf } from "./block.ts";
import { type BlockCanvas, callLines, changedRows, gridRow, readsLines } from "./call.ts";
import { PROMPT_ROWS } from "./list.ts";
import { folded, foldNote, OUTPUT_MARGIN, underCall } from "./output.ts";
import { thinkingLines } from "./thinking.ts";

export type { BlockCanvas };

interface Drawing {
  key: string;
  layout: Layout;
  /** The highlighter's version, while some code was still without its colours. */
  awaiting?: number;
  markdown?: Markdown;
}

const MARGIN = [spaces(2)];
/** Room for the deepest gutter and some text. */
const NARROWEST = MIN_WIDTH + 2 * OUTPUT_MARGIN;

const NOTICE_MARKS: Record<BlockOf<"notice">["level"], Span> = {
  info: { text: "· ", fg: "dim" },
  warning: { text: "! ", fg: "warning", bold: true },
  error: { text: "✗ ", fg: "error" },
};

const drawings = new WeakMap<Block, Drawing>();

/** A block's rows, with the blank one before it. The same array comes back for as long as nothing has changed. */
export function renderBlock(block: Block, canvas: BlockCanvas): Line[] {
  return layoutBlock(block, canvas).lines;
}

/** The same, with how many of the rows may be printed for good. */
export function layoutBlock(block: Block, wanted: BlockCanvas): Layout {
  const { width, color, expanded = false, now = 0, highlighter } = wanted;
  const tick = block.settled || block.kind === "prose" ? 0 : Math.floor(now / SPINNER_MS);
  const key = `${block.version} ${width} ${color} ${expanded && block.expandable} ${tick} ${!highlighter}`;
  const last = drawings.get(block);
  if (last?.key === key && (last.awaiting === undefined || last.awaiting === highlighter?.version)) return last.layout;

  const content = block.kind === "packed" ? block.unpack() : block;
  let markdown = last?.markdown;
  const { drawn, ready } = drawWatched({ ...wanted, width: Math.max(width, NARROWEST) }, (canvas): Layout => {
    if (content.kind === "prose") {
      markdown ??= new Markdown(2);
      return markdown.layout(content.text, block.settled, canvas);
    }
    const lines = blockLines(content, canvas);
    return { lines, final: block.settled ? lines.length : 0 };
  });
  const final = ready || markdown ? drawn.final : 0;
  const gap = block.spaced && drawn.lines.length > 0;
  const layout = {
    lines: gap ? [BLANK].concat(drawn.lines) : drawn.lines,
    final: gap && final > 0 ? final + 1 : final,
  };
  const finished = block.settled && ready;
  drawings.set(block, {
    key,
    layout,
    awaiting: ready ? undefined : highlighter?.version,
    markdown: finished ? undefined : markdown,
  });
  return layout;
}

/** Frees the rows of a block that has scrolled far out of sight. */
export function forgetLayout(block: Block): void {
  drawings.delete(block);
}

function blockLines(block: Exclude<Block, { kind: "prose" | "packed" }>, canvas: BlockCanvas): Line[] {
  const inner = narrowed(canvas, 2);
  switch (block.kind) {
    case "user":
      return userLines(block, canvas);
    case "thinking":
      return thinkingLines(block, canvas);
    case "call":
      return callLines(block.call, canvas);
    case "reads":
      return readsLines(block.calls, canvas);
    case "steps": {
      const lines = canvas.expanded ? block.blocks.flatMap((step) => renderBlock(step, canvas)) : [];
      return lines[0] === BLANK ? lines.slice(1) : lines;
    }
    case "changes": {
      const count = plural(block.files.length + block.more, "file");
      const command = phrase(block.command ?? "A command", { fg: "dim" });
      const head = gridRow(
        { text: "± ", fg: "info" },
        [command],
        [{ text: `changed ${count}`, fg: "dim" }],
        canvas.width,
      );
      return [head, ...changedRows(block, canvas)];
    }
    case "notice":
      return problemLines(block.problem, block.level, canvas);
    case "retry": {
      const left = block.retryAt - (canvas.now ?? block.retryAt);
      const next = `Try ${block.attempt + 1}`;
      const keys = left > 0 ? [`${next} in ${clock(left + 999)}`, "enter tries now"] : [`${next} is under way`];
      const hint = dotted(
        [...keys, "esc stops"].map((text, index) => ({ text, fg: index === 0 ? "warning" : "faint" })),
      );
      return [...problemLines(block.problem, "error", canvas), ...indent(wrapWords(hint, inner.width), MARGIN)];
    }
    case "view":
      return indent(renderView(block.view, inner), MARGIN);
    case "compaction": {
      const subject: Span = { text: `Compacted ${tokenCount(block.tokensBefore)} tokens into a summary`, fg: "dim" };
      const note = canvas.expanded ? [] : [foldNote(block.summary.split("\n").length)];
      const head = gridRow({ text: "≡ ", fg: "info" }, [subject], note, canvas.width);
      return canvas.expanded ? [head, ...indent(markdownLines(block.summary, inner), MARGIN)] : [head];
    }
    case "receipt":
      return indent([{ spans: block.receipt.spans(inner.width) }], MARGIN);
  }
}

function userLines({ text, automatic, attachments, expandable }: BlockOf<"user">, canvas: BlockCanvas): Line[] {
  const width = canvas.width - 2;
  const style: Style = automatic ? { fg: "dim" } : { bold: true };
  const lines = text.trim().split("\n");
  const limit = expandable && !canvas.expanded ? PROMPT_ROWS : Infinity;
  const head = paragraphs(lines.slice(0, limit).join("\n"), width, style);
  const hidden = Math.max(0, lines.length - limit) + Math.max(0, head.length - limit);
  const rows = folded(head.slice(0, limit), hidden, width, 2);
  const attached = wrapWords(
    [phrase(`Attached ${attachments.join(", ")}`, { fg: "dim" })],
    canvas.width - OUTPUT_MARGIN,
  );
  return indent(rows, [{ text: "> ", fg: "accent", bold: true }]).concat(
    underCall(attachments.length > 0 ? attached : []),
  );
}

function problemLines(
  { message, fix, detail }: Problem,
  level: BlockOf<"notice">["level"],
  canvas: BlockCanvas,
): Line[] {
  const width = canvas.width - 2;
  const mark = NOTICE_MARKS[level];
  const [headline = "", ...rest] = message.trim().split("\n");
  const rows = [
    ...paragraphs(headline, width, { fg: mark.fg }),
    ...[...rest, ...(fix ? [fix] : [])].flatMap((text) =>
      paragraphs(text, width, level === "info" ? { fg: "dim" } : {}),
    ),
  ];
  if (!detail) return indent(rows, [mark]);
  const details = paragraphs(detail.trim(), width, { fg: "dim" });
  return indent(canvas.expanded ? rows.concat(details) : folded(rows, details.length, width, 2), [mark]);
}
