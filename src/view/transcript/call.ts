import { textOf } from "../../protocol/content.ts";
import type { ResultMessage } from "../../protocol/entry.ts";
import type { FileChange } from "../../protocol/view.ts";
import { changesOf, STATUS_WORDS } from "../calls.ts";
import { type Canvas, narrowed } from "../canvas.ts";
import { codeLines } from "../code.ts";
import { changeCounts, fileHeading, firstChangedLine, hunkLines } from "../diff.ts";
import { clock, duration, fileLink, OUTCOME_COLUMN, phrase, spinner } from "../format.ts";
import { indent, type Line, type Span, spaces } from "../line.ts";
import { renderView } from "../views.ts";
import { dotted, paragraphs, spread, truncate, wrapWords } from "../wrap.ts";
import type { CallState, Changed } from "./block.ts";
import {
  failureLines,
  folded,
  foldNote,
  fullRows,
  lastLines,
  OUTPUT_MARGIN,
  previewRows,
  splitOutput,
  underCall,
} from "./output.ts";

export interface BlockCanvas extends Canvas {
  expanded?: boolean;
  /** Milliseconds since the epoch, for spinners and timers. */
  now?: number;
  animations?: boolean;
}

const TAIL_ROWS = 3;
const DIFF_ROWS = 20;
const MOST_DIFF_ROWS = 5000;
const VIEW_ROWS = 6;
const MESSAGE_ROWS = 3;
/** Quicker calls of other kinds than commands are not worth a time. */
const SLOW_MS = 2000;
const INSTANT_MS = 50;

const MARKS: Record<ResultMessage["status"], Span> = {
  ok: { text: "✓ ", fg: "success" },
  failed: { text: "✗ ", fg: "error" },
  denied: { text: "⊘ ", fg: "warning" },
  interrupted: { text: "■ ", fg: "warning" },
};

export function busyMark({ now = 0, animations }: BlockCanvas): Span {
  return { text: `${spinner(now, animations)} `, fg: "accent" };
}

/** A mark in column 1, the subject from column 3 and the outcome at the right. */
export function gridRow(mark: Span, subject: Span[], outcome: Span[], width: number): Line {
  const columns = outcome.length > 0 ? Math.min(width, OUTCOME_COLUMN) : width;
  return { spans: [mark, ...spread(subject, outcome, columns - 2)], gutter: 2 };
}

export function callLines(call: CallState, canvas: BlockCanvas): Line[] {
  const { result } = call;
  const mark = result ? MARKS[result.status] : busyMark(canvas);
  const subject = named(call.name, [labelSpan(call, canvas)]);
  const outcome = result ? outcomeOf(result) : timer(call, canvas);
  const head = gridRow(mark, subject, outcome, canvas.width);
  const inner = narrowed(canvas, OUTPUT_MARGIN);
  const lines = [head];

  const command = call.input?.command;
  const whole = typeof command === "string" ? command : call.label;
  if (canvas.expanded && (whole.trim().includes("\n") || head.spans.some(({ text }) => text.endsWith("…"))))
    lines.push(
      ...indent(codeLines(whole, typeof command === "string" ? "bash" : undefined, inner), [spaces(OUTPUT_MARGIN)]),
    );

  if (!result) {
    const tail = lastLines(splitOutput(call.tail ?? ""), canvas.expanded ? Infinity : TAIL_ROWS);
    return lines.concat(underCall(previewRows(tail, inner.width)));
  }
  const files = changesOf(result);
  const diff = indent(changeRows(files, files.length > 1 || result.category !== "edit", narrowed(canvas, 2)), [
    spaces(2),
  ]);
  if (files.length > 0 && result.category === "edit" && result.status === "ok") return lines.concat(diff);
  return lines.concat(
    underCall(outputRows(result, inner)),
    diff,
    call.changed ? changedRows(call.changed, canvas) : [],
  );
}

/** The files that a command changed. */
export function changedRows({ files, more }: Changed, canvas: BlockCanvas): Line[] {
  const inner = narrowed(canvas, 2);
  const unlisted = more > 0 ? paragraphs(`and ${more} more`, inner.width, { fg: "faint" }) : [];
  return indent([...changeRows(files, true, inner), ...unlisted], [spaces(2)]);
}

/** Reads and searches share a row. One that went wrong gets its own, with the cause. */
export function readsLines(calls: readonly CallState[], canvas: BlockCanvas): Line[] {
  const fine = calls.filter(({ result }) => !result || result.status === "ok");
  if (canvas.expanded || fine.length < 2) return calls.flatMap((call) => callLines(call, canvas));
  const byName = Map.groupBy(fine, ({ name }) => name);
  const subject = [...byName].flatMap(([name, same], index) => [
    spaces(index > 0 ? 1 : 0),
    ...named(name, [...new Map(same.map((call) => [call.label, labelSpan(call, canvas)])).values()]),
  ]);
  const mark = fine.every(({ result }) => result) ? MARKS.ok : busyMark(canvas);
  return [
    ...indent(wrapWords(subject, Math.min(canvas.width, OUTCOME_COLUMN) - 2), [mark]),
    ...calls.filter((call) => !fine.includes(call)).flatMap((call) => callLines(call, canvas)),
  ];
}

/** Diffs, folded after a shared number of rows. */
function changeRows(files: readonly FileChange[], headed: boolean, canvas: BlockCanvas): Line[] {
  const limit = canvas.expanded ? MOST_DIFF_ROWS : DIFF_ROWS;
  const rows: Line[] = [];
  let hidden = 0;
  for (const file of files) {
    if (headed) rows.push(fileHeading(file, canvas));
    const body = hunkLines(file, canvas, Math.max(0, limit - rows.length));
    rows.push(...body.lines);
    hidden += body.hidden;
  }
  const note: Span = canvas.expanded ? { text: `… ${hidden} lines left out`, fg: "faint" } : foldNote(hidden);
  return hidden > 0 ? [...rows, { spans: truncate([note], canvas.width) }] : rows;
}

function named(name: string, labels: Span[]): Span[] {
  const inside = labels
    .filter(({ text }) => text)
    .flatMap((label, index) => (index > 0 ? [{ text: ", " }, label] : [label]));
  const title = phrase(name, { bold: true });
  return inside.length > 0 ? [title, { text: "(", fg: "dim" }, ...inside, { text: ")", fg: "dim" }] : [title];
}

function labelSpan({ label, category, input, result }: CallState, { root }: Canvas): Span {
  const [file, other] = category === "edit" && result ? changesOf(result) : [];
  const line = file?.kind === "modified" && !other && !/:\d+$/.test(label) ? firstChangedLine(file) : undefined;
  const path = file?.path ?? input?.file_path;
  const link = root && typeof path === "string" ? fileLink(root, path) : undefined;
  return phrase(line ? `${label}:${line}` : label, { link });
}

function timer({ startedAt }: CallState, { now = startedAt }: BlockCanvas): Span[] {
  return now - startedAt < 1000 ? [] : [{ text: clock(now - startedAt), fg: "dim" }];
}

function outcomeOf(result: ResultMessage): Span[] {
  const { status, category, display, durationMs } = result;
  const timed = durationMs >= SLOW_MS || (category === "shell" && durationMs >= INSTANT_MS);
  const time: Span | false = timed && { text: duration(durationMs), fg: "dim" };
  if (status !== "ok") {
    const words = status === "failed" ? (display?.summary ?? STATUS_WORDS.failed) : STATUS_WORDS[status];
    return dotted([phrase(words, { fg: MARKS[status].fg }), time]);
  }
  const counts = changeCounts(changesOf(result));
  // The tick already says that a command passed.
  const summary = result.name === "Bash" && display?.exitCode === 0 ? undefined : display?.summary;
  return dotted([counts.length > 0 ? counts : !!summary && phrase(summary, { fg: "dim" }), time]);
}

function outputRows(result: ResultMessage, canvas: BlockCanvas): Line[] {
  const { status, category, display, content } = result;
  const { width, expanded, root } = canvas;
  const view = display?.view;
  const fold = (rows: Line[], hidden: number): Line[] => folded(rows, hidden, width, OUTPUT_MARGIN);
  const head = (rows: Line[], count: number): Line[] =>
    expanded ? rows : fold(rows.slice(0, count), rows.length - count);
  const brief =
    status === "ok" && !expanded && category !== "shell" && (category !== "other" || (!view && !!display?.summary));
  if (brief || view?.kind === "diff") return [];
  if (view && view.kind !== "text" && view.kind !== "code") return head(renderView(view, canvas), VIEW_ROWS);

  // Folded, a command shows its own output. Expanded, it shows all that the model got.
  const stdout = display?.data?.stdout;
  const preview = view?.text ?? (typeof stdout === "string" ? stdout : textOf(content));
  const text = expanded && category === "shell" ? textOf(content) : preview;
  const commandOutput = category === "shell" && display !== undefined;
  // With no output of its own, the text only tells the model what the row already says.
  if (status === "interrupted" && !display && !expanded) return [];
  if (status !== "ok" && !commandOutput && text.trim()) {
    const message = root ? text.replaceAll(new RegExp(`(?<!\\S)${RegExp.escape(root)}/(?=\\S)`, "g"), "") : text;
    return head(paragraphs(message.trim(), width, { fg: "dim" }), MESSAGE_ROWS);
  }
  const lines = splitOutput(text);
  if (expanded) return fullRows(lines, width);
  const finished = status === "ok" && result.name === "Bash" && display?.exitCode !== undefined;
  const picked =
    status === "failed"
      ? failureLines(lines)
      : commandOutput
        ? lastLines(lines, finished ? 1 : TAIL_ROWS)
        : lines.slice(0, view ? VIEW_ROWS : 1);
  return fold(previewRows(picked, width, status === "failed"), lines.length - picked.length);
}
