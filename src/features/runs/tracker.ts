import { appendFileSync } from "node:fs";
import { MINUTE_MS } from "../../platform/clock.ts";
import { oneLine, plural } from "../../platform/text.ts";
import type { Client } from "../../protocol/client.ts";
import type { Entry } from "../../protocol/entry.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import { type Answer, type Interaction, unattendedAnswer } from "../../protocol/interaction.ts";
import type { Status } from "../../protocol/status.ts";
import type { TurnResult } from "../../protocol/turn.ts";
import { totalSpend } from "../../protocol/usage.ts";
import { notify } from "./notify.ts";
import { type Run, runFile, saveRun } from "./record.ts";

const TICK_MS = 250;
const SAVE_EVERY_MS = 10_000;
/** A longer gap between two ticks is a machine that slept. */
const MAX_TICK_MS = 10_000;
const QUESTION_COLUMNS = 160;

/** Pieces of what a later event holds whole. */
const FLEETING: readonly Event["type"][] = [
  "text",
  "reasoning",
  "call-delta",
  "prefill",
  "call-progress",
  "activity",
  "dictation",
];

const WHAT_NEXT = "You stopped its turn. What next?";
const UNANSWERED = "Nobody approved this call in time. Carry on without it, and say at the end what is left undone.";

/** Keeps a run's record in step with its session, and keeps its time. */
export class Tracker {
  /** The last turn in which the model worked, or else the first. */
  result?: TurnResult;
  private lastEntry?: Entry["kind"];
  private status: Partial<Status> = {};
  private readonly open = new Map<string, { text: string; timer: Timer }>();

  constructor(public run: Run) {}

  update(change: Partial<Run>): void {
    this.run = saveRun({ ...this.run, ...change });
  }

  follow(client: Client, status: Status): void {
    this.status = status;
    client.subscribe(0, (event) => {
      if (!FLEETING.includes(event.type))
        appendFileSync(runFile(this.run.id, "events.jsonl"), `${JSON.stringify(event)}\n`, { mode: 0o600 });
      if (event.type === "interaction") this.asked(client, event.interaction);
      if (event.type === "interaction-end") this.answered(event.id);
      if (event.agent !== MAIN_AGENT) return;
      if (event.type === "status") this.changed(event.change);
      if (event.type === "step-start" && this.run.next)
        this.update({ next: undefined, sessionId: this.status.sessionId });
      if (event.type === "turn-start") this.lastEntry = undefined;
      if (event.type === "entry" && ["assistant", "result"].includes(event.entry.kind))
        this.lastEntry = event.entry.kind;
      if (event.type === "turn-end") this.ended(event.result);
    });
  }

  /** Counts the time that the run works. `onLimit` gets the reason to stop it. */
  keepTime(onLimit: (reason: string) => void): Disposable {
    const { max_minutes } = this.run.limits;
    let last = performance.now();
    let unsaved = 0;
    const timer = setInterval(() => {
      const passed = Math.min(performance.now() - last, MAX_TICK_MS);
      last = performance.now();
      if (this.open.size > 0 || !this.status.busy) return;
      this.run.workedMs += Math.round(passed);
      unsaved += passed;
      if (this.run.workedMs >= max_minutes * MINUTE_MS)
        onLimit(`It reached its limit of ${plural(max_minutes, "minute")} (background.max_minutes).`);
      if (unsaved < SAVE_EVERY_MS) return;
      unsaved = 0;
      this.update({});
    }, TICK_MS);
    return { [Symbol.dispose]: () => clearInterval(timer) };
  }

  private ended(result: TurnResult): void {
    // A refusal with no word of what to do instead ends the turn, but has not finished the task.
    const wasRefused = result.outcome === "completed" && result.denials.length > 0 && this.lastEntry === "result";
    if (result.steps > 0 || result.outcome === "interrupted" || !this.result)
      this.result = wasRefused ? { ...result, outcome: "interrupted" } : result;
  }

  /** Marks the run as waiting for its next prompt, or as no longer so. */
  hold(held: boolean): void {
    if (held === (this.run.question === WHAT_NEXT) || this.open.size > 0) return;
    this.update(held ? { state: "needs-input", question: WHAT_NEXT } : { state: "running", question: undefined });
  }

  private changed(change: Partial<Status>): void {
    this.status = { ...this.status, ...change };
    if (change.spend) this.run.spend = totalSpend(change.spend);
    if (this.status.saved && this.status.sessionId !== this.run.sessionId)
      this.update({ sessionId: this.status.sessionId });
  }

  private asked(client: Client, interaction: Interaction): void {
    const isApproval = interaction.kind === "permission";
    const answer: Answer = isApproval
      ? { decision: "deny", feedback: UNANSWERED, verbatim: true }
      : unattendedAnswer(interaction);
    const giveUp = (): void => void client.send("answer", { id: interaction.id, answer });
    const timer = setTimeout(giveUp, this.run.limits.input_timeout_minutes * MINUTE_MS);
    const text = isApproval ? `${interaction.question} ${interaction.label}` : interaction.title;
    this.open.set(interaction.id, { text: oneLine(text, QUESTION_COLUMNS), timer });
    this.showQuestion();
    if (this.open.size === 1) void notify(this.run);
  }

  private answered(id: string): void {
    clearTimeout(this.open.get(id)?.timer);
    this.open.delete(id);
    this.showQuestion();
  }

  private showQuestion(): void {
    const [first] = this.open.values();
    this.update({ state: first ? "needs-input" : "running", question: first?.text });
  }
}
