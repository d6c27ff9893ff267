import { estimateTokens } from "../../platform/text.ts";
import type { CallHeading } from "../../protocol/call.ts";
import type { Event } from "../../protocol/event.ts";
import { promptTokens } from "../../protocol/usage.ts";

/** The call whose arguments are arriving. */
export interface Draft {
  index: number;
  name: string;
  /** The start of its JSON, which usually names the file. */
  head: string;
  lines: number;
}

export type Phase = "starting" | "waiting" | "thinking" | "answering" | "drafting" | "running" | "retrying";

const DRAFT_HEAD_CHARS = 600;
/** A rate over a shorter time is noise. */
const SHORTEST_TIMED_MS = 500;

/** What the turn is waiting for, worked out from its events. */
export class Progress {
  /** Unset between turns. Moved forward by the time spent waiting on the user. */
  startedAt?: number;
  phase: Phase = "starting";
  /** When the model was last asked or heard from. */
  heardAt = 0;
  prefill?: { done: number; total: number };
  draft?: Draft;
  activity?: { text: string; fraction?: number };
  /** Since when a question has been waiting for the user. */
  askedAt?: number;
  /** Tokens a second: estimated while a reply streams, then from the server's count. */
  speed?: number;
  /** The model is local and has not answered in this session, so it may still be loading. */
  cold = false;
  /** The steps are hidden, so the working line has to tell of them. */
  quiet = false;
  /** The running calls, by id, and the turn's counts so far. */
  readonly running = new Map<string, CallHeading>();
  calls = 0;
  tokens = 0;

  private readonly questions = new Set<string>();
  private readonly answered = new Set<string>();
  private model = "";
  private stream?: { since: number; tokens: number };

  /** Returns how long the user was waited on, when this event ends such a wait. */
  apply(event: Event, now: number, local: boolean): number {
    switch (event.type) {
      case "turn-start":
        Object.assign(this, { startedAt: now, phase: "starting", calls: 0, tokens: 0 });
        this.running.clear();
        break;
      case "turn-end":
        Object.assign(this, { startedAt: undefined, activity: undefined });
        break;
      case "step-start":
        if (this.model !== event.model) this.speed = undefined;
        this.model = event.model;
        this.cold = local && !this.answered.has(event.model);
        Object.assign(this, {
          phase: "waiting",
          heardAt: now,
          prefill: undefined,
          draft: undefined,
          stream: undefined,
        });
        break;
      case "prefill":
        Object.assign(this, { prefill: event, heardAt: now });
        break;
      case "text":
      case "reasoning":
        this.hear(event.type === "text" ? "answering" : "thinking", event.text, now);
        break;
      case "call-delta":
        if (this.draft?.index !== event.index)
          this.draft = { index: event.index, name: event.name, head: "", lines: 1 };
        this.extendDraft(this.draft, event.json);
        this.hear("drafting", event.json, now);
        break;
      case "retry":
        this.phase = "retrying";
        break;
      case "call-start":
        this.running.set(event.callId, event);
        this.calls++;
        break;
      case "entry":
        if (event.entry.kind === "result") this.running.delete(event.entry.callId);
        if (event.entry.kind !== "assistant") break;
        this.phase = "running";
        if (!event.entry.usage) break;
        this.tokens += promptTokens(event.entry.usage) + event.entry.usage.output;
        this.measure(event.entry.usage.output, now);
        break;
      case "activity":
        this.activity = event.text === null ? undefined : { text: event.text, fraction: event.fraction };
        break;
      case "interaction":
        this.ask(event.interaction.id, now);
        break;
      case "interaction-end":
        return this.questions.delete(event.id) && this.questions.size === 0 ? this.resume(now) : 0;
    }
    return 0;
  }

  ask(id: string, now: number): void {
    this.questions.add(id);
    this.askedAt ??= now;
  }

  private resume(now: number): number {
    const waited = now - (this.askedAt ?? now);
    this.askedAt = undefined;
    if (this.startedAt !== undefined) this.startedAt = Math.min(now, this.startedAt + waited);
    return waited;
  }

  private hear(phase: Phase, text: string, now: number): void {
    Object.assign(this, { phase, heardAt: now });
    this.answered.add(this.model);
    this.stream ??= { since: now, tokens: 0 };
    // Most servers send one token at a time, and few tokens are longer than this.
    this.stream.tokens += text.length <= 12 ? 1 : estimateTokens(text);
    this.measure(this.stream.tokens, now);
  }

  private measure(tokens: number, now: number): void {
    const ms = now - (this.stream?.since ?? now);
    if (ms >= SHORTEST_TIMED_MS) this.speed = (1000 * tokens) / ms;
  }

  private extendDraft(draft: Draft, json: string): void {
    if (draft.head.length < DRAFT_HEAD_CHARS) draft.head += json.slice(0, DRAFT_HEAD_CHARS);
    draft.lines += json.split("\\n").length - 1;
  }
}
