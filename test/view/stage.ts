import type { ToolCategory } from "../../src/protocol/call.ts";
import type { ReplyBlock } from "../../src/protocol/content.ts";
import type { Entry, EntryBody, ResultMessage } from "../../src/protocol/entry.ts";
import { type Event, type EventBody, MAIN_AGENT } from "../../src/protocol/event.ts";
import type { Status } from "../../src/protocol/status.ts";
import type { TurnResult } from "../../src/protocol/turn.ts";
import { NO_SPEND } from "../../src/protocol/usage.ts";
import type { FileChange } from "../../src/protocol/view.ts";
import { toText } from "../../src/view/line.ts";
import { type BlockCanvas, renderBlock } from "../../src/view/transcript/render.ts";
import { Transcript, type TranscriptOptions } from "../../src/view/transcript/transcript.ts";
import { workingLine } from "../../src/view/working.ts";

export const STATUS = {
  sessionId: "s",
  title: null,
  lastSession: null,
  cwd: "/shop",
  root: "/shop",
  busy: false,
  model: { spec: "ollama/qwen3-coder:30b", name: "qwen3-coder:30b", local: true },
  effort: null,
  mode: "default",
  context: { used: 2700, window: 65536 },
  instructionFiles: ["/shop/AGENTS.md"],
  mcpServers: [],
  branch: "main",
  pullRequest: null,
  statusLine: null,
  awake: false,
  quiet: false,
  loop: null,
  progress: null,
} as unknown as Status;

export function eventOf(body: EventBody): Event {
  return { ...body, seq: 0, agent: MAIN_AGENT };
}

export function turnResult(more: Partial<TurnResult> = {}): TurnResult {
  const times = { durationMs: 14_000, modelMs: 0, waitedMs: 0 };
  return { outcome: "completed", text: "", steps: 1, toolCalls: 0, denials: [], spend: NO_SPEND, ...times, ...more };
}

export function change(path: string, start: number, lines: string[]): FileChange {
  const count = (sign: string) => lines.filter((line) => line[0] === sign).length;
  const hunk = {
    oldStart: start,
    newStart: start,
    oldLines: lines.length - count("+"),
    newLines: lines.length - count("-"),
    lines,
  };
  return { path, kind: "modified", added: count("+"), removed: count("-"), hunks: [hunk] };
}

const CATEGORIES: Record<string, ToolCategory> = {
  Read: "read",
  Grep: "search",
  Edit: "edit",
  Write: "edit",
  Bash: "shell",
};

/** Plays events into a transcript on a clock of its own. */
export class Stage {
  now = 0;
  readonly transcript: Transcript;
  readonly entries: Entry[] = [];
  private calls = 0;

  constructor(entries: Entry[] = [], options?: TranscriptOptions) {
    this.transcript = new Transcript(
      { seq: 0, status: STATUS, interactions: [], queued: [], entries, omitted: 0 },
      options,
    );
  }

  emit(...events: EventBody[]) {
    for (const event of events) this.transcript.apply(eventOf(event), this.now);
  }

  log(body: EntryBody) {
    const entry = { ...body, id: String(this.entries.length), time: this.now };
    this.entries.push(entry);
    this.emit({ type: "entry", entry });
  }

  prompt(text: string) {
    this.emit({ type: "turn-start" });
    this.log({ kind: "user", content: [{ type: "text", text }] });
    this.emit({ type: "step-start", model: "m" });
  }

  reply(...parts: (string | ReplyBlock)[]) {
    const content = parts.map((part) => (typeof part === "string" ? ({ type: "text", text: part } as const) : part));
    this.log({ kind: "assistant", content, model: "m", stop: "end" });
  }

  /** Starts a call, and returns the way to finish it. */
  start(name: string, label: string) {
    const heading = { callId: `call${++this.calls}`, name, label, category: CATEGORIES[name] ?? "other" };
    this.emit({ type: "call-start", ...heading, input: name === "Bash" ? { command: label } : { file_path: label } });
    return (text: string, more: Partial<ResultMessage> = {}) =>
      this.log({
        kind: "result",
        ...heading,
        content: [{ type: "text", text }],
        status: "ok",
        durationMs: 400,
        ...more,
      });
  }

  bash(command: string, output: string, exitCode = 0) {
    const summary = `${exitCode === 0 ? "Completed" : "Failed"} · exit ${exitCode}`;
    this.start("Bash", command)(output, { status: exitCode === 0 ? "ok" : "failed", display: { summary, exitCode } });
  }

  edit(file: FileChange) {
    this.start("Edit", file.path)("Edited.", { display: { changes: [file] } });
  }

  end(result?: Partial<TurnResult>) {
    this.emit({ type: "turn-end", result: turnResult(result) });
  }

  lines(canvas: Partial<BlockCanvas> = {}) {
    return this.transcript.blocks.flatMap((block) =>
      renderBlock(block, { width: 60, now: this.now, animations: false, root: "/shop", ...canvas }),
    );
  }

  screen(canvas?: Partial<BlockCanvas>) {
    return `${toText(this.lines(canvas))}\n`;
  }

  working(width = 80) {
    const line = workingLine(this.transcript.progress, { width, now: this.now, animations: false });
    return line && toText([line]);
  }
}
