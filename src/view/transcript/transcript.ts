import type { CallHeading } from "../../protocol/call.ts";
import type { Snapshot } from "../../protocol/client.ts";
import type { AssistantMessage, CommandChanges, Entry, ResultMessage, UserMessage } from "../../protocol/entry.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Problem } from "../../protocol/problem.ts";
import { attachedPath } from "../../protocol/requests/composer.ts";
import type { Status } from "../../protocol/status.ts";
import type { TurnResult } from "../../protocol/turn.ts";
import type { Block, BlockOf, CallState, Pack } from "./block.ts";
import { Progress } from "./progress.ts";
import { QuietList } from "./quiet.ts";
import { Receipt } from "./receipt.ts";

export interface TranscriptOptions {
  showThinking?: boolean;
  /** Whose events to follow. */
  agent?: string;
  /** The screen can redraw a settled block. One that prints them cannot. */
  redraws?: boolean;
  /** Without it, every block stays whole in memory. */
  pack?: Pack;
}

/** Turns a conversation's entries and events into blocks. It draws nothing, so its cost does not depend on the screen. */
export class Transcript {
  status: Status;
  readonly progress = new Progress();
  /** The model's latest words. */
  lastAnswer = "";

  private readonly list = new QuietList();
  private receipt = new Receipt();
  /** What the current step has streamed, which its entry confirms or a retry takes back. */
  private streamed: BlockOf<"prose" | "thinking">[] = [];
  private retry?: BlockOf<"retry">;
  private readonly running = new Map<string, { call: CallState; block: Block }>();
  private readonly inputs = new Map<string, JsonObject>();
  /** A typed command that is already shown. */
  private echoed?: string;
  private prompted = false;
  /** Where the current turn's blocks start, for as long as the user has had no part in it. */
  private automaticFrom?: number;

  constructor(
    snapshot: Snapshot,
    private readonly options: TranscriptOptions = {},
  ) {
    this.status = snapshot.status;
    this.followQuiet();
    if (snapshot.omitted > 0)
      this.notice("info", {
        message: `${snapshot.omitted} earlier entries are not shown.`,
        fix: "/export has them all.",
      });
    for (const entry of snapshot.entries) {
      if (entry.kind === "user" && !entry.midTurn) this.recallReceipt();
      if (entry.kind === "changes") this.addChanges(entry, true);
      else this.addEntry(entry, entry.time);
      if (entry.kind !== "assistant" || entry.stop !== "interrupted") continue;
      this.list.showAnswer();
      this.notice("info", { message: "Interrupted" });
    }
    this.list.closeGroup();
    this.list.showAnswer();
    if (snapshot.status.busy) this.progress.startedAt = Date.now();
    else this.recallReceipt();
    for (const { id } of snapshot.interactions) this.progress.ask(id, Date.now());
  }

  /** Shows what was under way when the snapshot was taken. */
  catchUp(underWay: readonly Event[] = []): void {
    for (const event of underWay) this.apply(event);
    // The reply so far came in one piece, which must not count towards its speed.
    if (underWay[0]?.type === "step-start") this.progress.apply(underWay[0], Date.now(), false);
  }

  get blocks(): readonly Block[] {
    return this.list.blocks;
  }

  /** Rises whenever a block is added, changed or removed. */
  get version(): number {
    return this.list.version;
  }

  apply(event: Event, now: number = Date.now()): void {
    if (event.type === "status") {
      this.status = { ...this.status, ...event.change };
      this.followQuiet();
    }
    if (event.agent !== (this.options.agent ?? MAIN_AGENT)) return;
    const waited = this.progress.apply(event, now, this.status.model?.local ?? false);
    for (const { call } of waited > 0 ? this.running.values() : []) call.startedAt += waited;

    switch (event.type) {
      case "turn-start":
        this.prompted = false;
        this.automaticFrom = this.echoed ? undefined : this.blocks.length;
        this.receipt = new Receipt();
        return;
      case "turn-end":
        this.endTurn(event.result, now);
        return;
      case "step-start":
        this.list.answer = [];
        this.dropStreamed();
        if (this.options.pack) this.list.packOld(this.options.pack);
        return;
      case "text":
        this.stream("prose", event.text, now);
        return;
      case "reasoning":
        this.stream("thinking", event.text, now);
        return;
      case "call-delta":
        this.endThinking(now);
        return;
      case "retry":
        this.showRetry(event.failure, event.attempt, now + event.waitMs);
        return;
      case "entry":
        this.addEntry(event.entry, now);
        return;
      case "call-start":
        this.running.set(event.callId, this.addCall(event, event.input, now));
        return;
      case "call-progress": {
        const open = this.running.get(event.callId);
        if (!open) return;
        open.call.tail = event.tail;
        this.list.change(open.block);
        return;
      }
      case "notice":
        this.notice(event.level, event);
        return;
      case "view":
        this.list.add({ kind: "view", view: event.view });
        return;
    }
  }

  /** Shows a command as it was typed. If it goes on to prompt the model, it is not shown again. */
  echo(text: string): void {
    this.list.add({ kind: "user", text, attachments: [] });
    this.echoed = text;
  }

  notice(level: BlockOf<"notice">["level"], { message, fix, detail }: Problem): void {
    this.list.add({ kind: "notice", level, problem: { message, fix, detail } });
  }

  /** Whoever opens a subagent's transcript wants its steps. */
  private followQuiet(): void {
    this.list.quiet = this.status.quiet && (this.options.agent ?? MAIN_AGENT) === MAIN_AGENT;
    this.progress.quiet = this.list.quiet;
  }

  private addEntry(entry: Entry, now: number): void {
    if (entry.kind === "user") this.addUser(entry);
    else if (entry.kind === "assistant") this.addReply(entry, now);
    else if (entry.kind === "result") this.addResult(entry, now);
    else if (entry.kind === "changes") this.addChanges(entry, this.options.redraws ?? false);
    else if (entry.kind === "compaction") {
      this.dropRetry();
      this.list.add({ kind: "compaction", summary: entry.summary, tokensBefore: entry.tokensBefore });
    }
  }

  private addChanges({ callId, files, more }: CommandChanges, underCall: boolean): void {
    this.receipt.addChanges(files, more);
    const source = this.list.steps.findLast((block) => block.kind === "call" && block.call.callId === callId);
    const call = source?.kind === "call" ? source.call : undefined;
    if (source && call && underCall) {
      call.changed = { files, more };
      this.list.change(source);
    } else this.list.add({ kind: "changes", command: call?.label, files, more });
  }

  /** Ends a turn that is read from the log. */
  private recallReceipt(): void {
    if (this.receipt.worthShowing) this.list.add({ kind: "receipt", receipt: this.receipt });
    this.receipt = new Receipt();
  }

  private addUser({ content, shown, automatic }: UserMessage): void {
    this.prompted = true;
    if (!automatic) this.automaticFrom = undefined;
    const texts = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
    const attachments = texts.flatMap((text) => attachedPath(text) ?? []);
    const text = shown ?? (texts.filter((one) => !attachedPath(one)).join("\n") || "[Image]");
    if (text.trim() === this.echoed?.trim()) this.echoed = undefined;
    else this.list.add({ kind: "user", text, automatic, attachments });
  }

  private stream(kind: "prose" | "thinking", text: string, now: number): void {
    this.dropRetry();
    if (kind === "thinking" && this.options.showThinking === false) return;
    const last = this.streamed.at(-1);
    if (last?.kind === kind && !last.settled) {
      last.text += text;
      this.list.change(last);
    } else if (text.trim()) {
      this.endThinking(now);
      this.streamed.push(this.list.add(kind === "prose" ? { kind, text } : { kind, text, startedAt: now }, false));
    }
  }

  private endThinking(now: number): void {
    const last = this.streamed.at(-1);
    if (last?.kind !== "thinking" || last.settled) return;
    last.durationMs = now - last.startedAt;
    this.list.change(last, true);
  }

  /** The entry is the truth: a wire may have taken tool calls or reasoning out of the streamed text. */
  private addReply({ content, shown }: AssistantMessage, now: number): void {
    this.dropRetry();
    this.endThinking(now);
    const streamed = this.streamed.splice(0);
    const texts: string[] = [];
    for (const [index, part] of content.entries()) {
      if (part.type === "call") this.inputs.set(part.id, part.input);
      else if (part.type === "text") texts.push((content[index - 1]?.type === "text" ? texts.pop() : "") + part.text);
      else if (streamed.length === 0 && part.text.trim() && this.options.showThinking !== false)
        this.list.add({ kind: "thinking", text: part.text, startedAt: now });
    }
    const said = (shown === undefined ? texts : [shown]).filter((text) => text.trim());
    if (said.length > 0) this.lastAnswer = said.join("\n\n");
    const prose: BlockOf<"prose">[] = [];
    for (const block of streamed.filter((one) => one.kind === "prose")) {
      const text = said.shift();
      if (text === undefined) this.list.remove(block);
      else {
        this.list.change(Object.assign(block, { text }), true);
        prose.push(block);
      }
    }
    for (const text of said) prose.push(this.list.add({ kind: "prose", text }));
    this.list.answer = content.some(({ type }) => type === "call") ? [] : prose;
  }

  private addCall(heading: CallHeading, input: JsonObject | undefined, now: number): { call: CallState; block: Block } {
    const { callId, name, label, category } = heading;
    const call: CallState = { callId, name, label, category, input, startedAt: now };
    const reads = category === "read" || category === "search";
    return { call, block: reads ? this.list.addRead(call) : this.list.add({ kind: "call", call }, false) };
  }

  private addResult(result: ResultMessage, now: number): void {
    const { call, block } =
      this.running.get(result.callId) ?? this.addCall(result, this.inputs.get(result.callId), now);
    this.running.delete(result.callId);
    this.inputs.delete(result.callId);
    call.result = result;
    this.receipt.addResult(result);
    this.list.finishCall(block);
  }

  private showRetry(problem: Problem, attempt: number, retryAt: number): void {
    this.dropStreamed();
    this.dropRetry();
    this.retry = this.list.add({ kind: "retry", problem: this.reassuring(problem), attempt, retryAt }, false);
  }

  /** A prompt is logged before the model is asked, so a model's failure never loses it. */
  private reassuring(problem: Problem): Problem {
    return this.prompted && "kind" in problem
      ? { ...problem, message: `${problem.message}\nYour message is kept.` }
      : problem;
  }

  private dropRetry(): void {
    if (this.retry) this.list.remove(this.retry);
    this.retry = undefined;
  }

  private dropStreamed(): void {
    for (const block of this.streamed.splice(0)) this.list.remove(block);
  }

  private endTurn(result: TurnResult, now: number): void {
    // Giving up on a retry leaves its cause on show.
    const failure = result.problem ? this.reassuring(result.problem) : this.retry?.problem;
    this.dropRetry();
    this.endThinking(now);
    for (const block of this.streamed.splice(0)) this.list.change(block, true);
    for (const { call } of [...this.running.values()])
      this.addResult(
        { ...call, kind: "result", content: [], status: "interrupted", durationMs: now - call.startedAt },
        now,
      );
    this.list.closeGroup();
    this.list.showAnswer();
    this.echoed = undefined;
    if (failure) this.notice(result.outcome === "failed" ? "error" : "warning", failure);
    if (result.verdict) {
      const tone = result.verdict.verified ? "success" : "warning";
      this.list.add({ kind: "view", view: { kind: "text", text: result.verdict.line, tone } });
    }
    const { receipt } = this;
    receipt.result = result;
    if (this.status.model?.local && result.steps > 0) receipt.local = { speed: this.progress.speed };
    if (receipt.worthShowing) this.list.add({ kind: "receipt", receipt });
    if (this.automaticFrom !== undefined) this.list.endAutomaticTurn(this.automaticFrom);
    this.automaticFrom = undefined;
  }
}
