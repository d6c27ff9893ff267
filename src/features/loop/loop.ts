import type { Agent } from "../../agent/agent.ts";
import { MINUTE_MS, systemClock } from "../../platform/clock.ts";
import { oneLine, plural } from "../../platform/text.ts";
import { toBlocks } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Submission } from "../../protocol/turn.ts";
import type { Session } from "../../session/session.ts";
import { timeOfDay } from "../../view/format.ts";
import { current } from "./current.ts";
import { defaultPrompt } from "./default-prompt.ts";
import { LIFETIME_MS, untilDue } from "./due.ts";
import { renewListing } from "./interactive.ts";

export interface LoopPlan {
  /** Without one, the model sets the pace. */
  intervalMs?: number;
  /** "" for the default prompt. */
  prompt: string;
}

const LONGEST_WAKEUP_MS = 60 * MINUTE_MS;
const FALLBACK_MS = 20 * MINUTE_MS;
const PROMPT_COLUMNS = 200;
const SELF_PACED =
  "This is one run of a self-paced loop. Before you finish, call ScheduleWakeup: with delay_secs and a reason to run again, or with stop once the task is done.";

/** A prompt that runs again and again in its session. */
export class Loop {
  private readonly endsAt = systemClock.now() + LIFETIME_MS;
  private runs = 0;
  private nextAt?: number;
  private running = false;
  /** The coming run was not asked for by the model. */
  private onFallback = false;
  private waiting = new AbortController();

  constructor(
    private readonly session: Session,
    private readonly plan: LoopPlan,
  ) {}

  get summary(): string {
    const { intervalMs, prompt } = this.plan;
    const what = prompt ? oneLine(prompt, PROMPT_COLUMNS) : defaultPrompt(this.session.agent).name;
    return `${intervalMs ? `every ${intervalText(intervalMs)}` : "at the model's pace"}: ${what}`;
  }

  get progress(): string {
    const now = systemClock.now();
    const next = this.nextAt === undefined ? "running now" : `next at ${timeOfDay(this.nextAt, now)}`;
    return `${plural(this.runs, "run")} so far · ${next} · ends by ${timeOfDay(this.endsAt, now)}`;
  }

  start(): void {
    const slot = this.session.runtime.use(current);
    slot.loop?.end("The earlier loop is replaced.");
    slot.loop = this;
    this.schedule(systemClock.now());
  }

  end(notice?: string): void {
    const { runtime } = this.session;
    this.waiting.abort();
    runtime.use(current).loop = undefined;
    runtime.setStatus({ loop: null });
    if (notice && !runtime.closing.signal.aborted) runtime.notify("info", notice);
  }

  brief(agent: Agent): void {
    if (!this.running || this.plan.intervalMs) return;
    renewListing(agent);
    agent.remind(SELF_PACED);
  }

  /** Sets a self-paced loop's next run, and says when that is. */
  wakeIn(wantedMs: number): string {
    if (this.plan.intervalMs) throw new Failure("This loop has a fixed interval, so it runs again by itself.");
    const now = systemClock.now();
    const time = now + Math.min(Math.max(wantedMs, MINUTE_MS), LONGEST_WAKEUP_MS);
    this.onFallback = false;
    this.schedule(time);
    return `Next run at ${timeOfDay(time, now)}`;
  }

  private get active(): boolean {
    return this.session.runtime.use(current).loop === this;
  }

  /** During a run, the wait starts once that has ended. */
  private schedule(time: number | undefined): void {
    const { runtime } = this.session;
    this.nextAt = time;
    runtime.setStatus({ loop: { nextAt: time ?? null } });
    if (this.running || time === undefined) return;
    this.waiting.abort();
    this.waiting = new AbortController();
    const { signal } = this.waiting;
    void untilDue(runtime, Math.min(time, this.endsAt), signal).then(() => (signal.aborted ? undefined : this.run()));
  }

  private async run(): Promise<void> {
    const { intervalMs } = this.plan;
    const now = systemClock.now();
    if (now >= this.endsAt) return this.end("The loop has run for 7 days, and ends here.");
    this.runs++;
    this.running = true;
    this.schedule(intervalMs && now + intervalMs);
    await this.session.submit({ ...this.prompt(), automatic: true, delivery: "turn" });
    this.running = false;
    if (!this.active) return;
    if (this.nextAt === undefined && this.onFallback)
      return this.end("The loop has ended: no next run was set, twice.");
    this.onFallback = this.nextAt === undefined;
    this.schedule(this.nextAt ?? systemClock.now() + FALLBACK_MS);
  }

  /** Only what the user typed may be a command. */
  private prompt(): Submission {
    if (this.plan.prompt) return { content: toBlocks(this.plan.prompt) };
    const { text, name } = defaultPrompt(this.session.agent);
    return { content: toBlocks(text), shown: `Loop: ${name}`, literal: true };
  }
}

function intervalText(ms: number): string {
  const minutes = ms / MINUTE_MS;
  return minutes % 1440 === 0 ? `${minutes / 1440}d` : minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
}
