import { Agent } from "../agent/agent.ts";
import type { Policy } from "../agent/policy.ts";
import type { Tool } from "../agent/tool.ts";
import type { Config } from "../config/config.ts";
import { loadConfig } from "../config/load.ts";
import { oneLine } from "../platform/text.ts";
import type { EntryBody } from "../protocol/entry.ts";
import type { Launch } from "../protocol/launch.ts";
import type { ModelChoice } from "../protocol/model.ts";
import { toProblem } from "../protocol/problem.ts";
import type { Submission, TurnResult } from "../protocol/turn.ts";
import type { Log } from "../store/log.ts";
import type { Store } from "../store/store.ts";
import type { Arrival, Feature } from "./feature.ts";
import { Inbox } from "./inbox.ts";
import { SessionRuntime } from "./runtime.ts";
import { started } from "./started.ts";

export interface SessionParts {
  config: Config;
  store: Store;
  log: Log;
  arrival: Arrival;
  tools: readonly Tool[];
  features: readonly Feature[];
}

const TITLE_COLUMNS = 80;

/** Holds the current conversation and tells the features when it starts, changes and ends. */
export class Session {
  readonly runtime: SessionRuntime;
  readonly store: Store;
  readonly features: readonly Feature[];
  /** The features, and whatever one of them adds at start. */
  readonly policies: Policy[];
  readonly inbox = new Inbox(this);
  /** Shared by each conversation that this session opens. */
  readonly choice: ModelChoice = { fallbacks: [], think: true };
  /** What to tell the user once the frontend has given the terminal back. */
  readonly partingNotes: string[] = [];
  agent: Agent;

  private readonly tools: readonly Tool[];
  private readonly arrival: Arrival;
  private starting?: Promise<void>;
  private closed?: Promise<void>;

  constructor({ config, store, log, tools, features, arrival }: SessionParts) {
    this.runtime = new SessionRuntime(config);
    this.store = store;
    this.features = features;
    this.policies = [...features];
    this.tools = tools;
    this.arrival = arrival;
    this.agent = this.agentFor(log);
    this.showConversation();
  }

  /** Every feature gets to start, even after one has failed; the first failure is then thrown. */
  start(): Promise<void> {
    this.starting ??= (async () => {
      const warn = (warning: string): void => this.runtime.notify("warning", warning);
      this.runtime.config.warnings.forEach(warn);
      this.store.onWarning(warn);
      this.runtime.use(started).session = this;
      const first = this.agent;
      const errors = await this.tellFeatures((feature) => feature.start?.(this));
      // A feature may have opened another conversation, which was entered then.
      if (this.agent === first)
        errors.push(...(await this.tellFeatures((feature) => feature.enter?.(this, this.arrival))));
      if (errors.length > 0 && !this.runtime.closing.signal.aborted) throw errors[0];
    })();
    return this.starting;
  }

  submit(submission: Submission): Promise<TurnResult> {
    return this.inbox.submit(submission, Promise.allSettled([this.start()]));
  }

  /** Makes `log` the current conversation. */
  async open(log: Log, arrival: Arrival): Promise<void> {
    await this.leave(arrival);
    this.agent.log.release();
    await this.enter(log, arrival);
  }

  /** Continues the current conversation from another of its entries, adding `bodies` there. */
  async rewind(head: string | null, bodies: EntryBody[]): Promise<void> {
    await this.leave("rewind");
    this.agent.log.moveHead(head, bodies);
    await this.enter(this.agent.log, "rewind");
  }

  /** Reads the settings again, with these changes to how the session was launched. */
  async reconfigure(change: Partial<Launch> = {}): Promise<void> {
    const before = this.runtime.config;
    const config = await loadConfig({ ...before.launch, ...change });
    this.runtime.config = config;
    this.runtime.setStatus({ cwd: config.cwd, root: config.root });
    for (const warning of config.warnings)
      if (!before.warnings.includes(warning)) this.runtime.notify("warning", warning);
    this.report(await this.tellFeatures((feature) => feature.reconfigure?.(this)));
  }

  /** Brings the status in line with the current log. */
  showConversation(): void {
    const { id, title, firstPrompt } = this.agent.log.info;
    const name = title ?? firstPrompt;
    this.runtime.setStatus({
      sessionId: id,
      title: name === null ? null : oneLine(name, TITLE_COLUMNS),
      saved: firstPrompt !== null && !this.store.ephemeral,
    });
  }

  /** Adds a finished turn to the conversation's time. */
  bookTime({ durationMs, modelMs }: TurnResult): void {
    const before = this.runtime.status.time;
    const time = { durationMs: before.durationMs + durationMs, modelMs: before.modelMs + modelMs };
    this.runtime.setStatus({ time });
    try {
      if (this.agent.log.info.firstPrompt !== null) this.agent.log.describe({ time });
    } catch {
      // The next turn writes the total again, and a write that matters reports the fault.
    }
  }

  /** A command must not await this: it waits for that command's own turn to end. */
  close(): Promise<void> {
    this.closed ??= (async () => {
      this.runtime.closing.abort();
      this.runtime.emit({ type: "closing" });
      this.inbox.interrupt();
      await Promise.allSettled([this.starting]);
      await this.inbox.idle();
      await this.leave("exit");
      await this.runtime.services.dispose();
      this.agent.log.release();
      this.store.close();
      this.runtime.emit({ type: "closed" });
    })();
    return this.closed;
  }

  private agentFor(log: Log): Agent {
    const { runtime, choice, tools, policies } = this;
    runtime.setStatus({
      spend: log.spendByModel(),
      toolCalls: log.count("result"),
      time: log.timeSpent(),
      context: null,
    });
    return new Agent({ runtime, log, choice, builtInTools: tools, policies });
  }

  private async enter(log: Log, arrival: Arrival): Promise<void> {
    this.agent = this.agentFor(log);
    this.showConversation();
    this.runtime.emit({ type: "reset" });
    this.report(await this.tellFeatures((feature) => feature.enter?.(this, arrival)));
  }

  private async leave(reason: Arrival | "exit"): Promise<void> {
    if (this.starting) this.report(await this.tellFeatures((feature) => feature.leave?.(this, reason)));
    await this.agent.dispose();
  }

  private async tellFeatures(tell: (feature: Feature) => void | Promise<void>): Promise<unknown[]> {
    const errors: unknown[] = [];
    for (const feature of this.features) {
      try {
        await tell(feature);
      } catch (error) {
        errors.push(error);
      }
    }
    return errors;
  }

  private report(errors: unknown[]): void {
    for (const error of errors) this.runtime.notify("error", toProblem(error));
  }
}
