import type { Settings } from "../config/schema.ts";
import type { EntryBody, Logged, ReminderMessage } from "../protocol/entry.ts";
import { type EventBody, MAIN_AGENT } from "../protocol/event.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { ModelChoice, ModelRequest } from "../protocol/model.ts";
import { addSpend, NO_SPEND, type Setup, spendOf, type Usage } from "../protocol/usage.ts";
import type { Log } from "../store/log.ts";
import { Context } from "./context.ts";
import type { Milestone, Policy } from "./policy.ts";
import { buildPrefix, type Prefix } from "./prefix.ts";
import type { Runtime } from "./runtime.ts";
import { Services } from "./services.ts";
import type { Tool } from "./tool.ts";

export interface AgentParts {
  runtime: Runtime;
  log: Log;
  choice: ModelChoice;
  builtInTools: readonly Tool[];
  policies: readonly Policy[];
  child?: { id: string; type: string; parent: Agent };
}

/** One conversation: its log, the context derived from it, and the tools and policies that it runs with. */
export class Agent {
  readonly id: string;
  /** A subagent's type, and the agent that started it. */
  readonly type?: string;
  readonly parent?: Agent;
  readonly runtime: Runtime;
  readonly log: Log;
  readonly choice: ModelChoice;
  readonly policies: readonly Policy[];
  readonly context: Context;
  readonly builtInTools: readonly Tool[];

  private readonly services = new Services<Agent>(this);
  private readonly states: Map<string, unknown>;
  private reminders: ReminderMessage[] = [];
  private lastPrefix?: Prefix;

  constructor(parts: AgentParts) {
    this.id = parts.child?.id ?? MAIN_AGENT;
    this.type = parts.child?.type;
    this.parent = parts.child?.parent;
    this.runtime = parts.runtime;
    this.log = parts.log;
    this.choice = parts.choice;
    this.policies = parts.policies;
    this.builtInTools = parts.builtInTools;
    this.context = new Context(parts.log.sinceCompaction());
    this.states = new Map(parts.log.all("state").map(({ key, value }) => [key, value]));
  }

  /** The conversation that the user is in. */
  get main(): Agent {
    return this.parent?.main ?? this;
  }

  get depth(): number {
    return this.parent ? this.parent.depth + 1 : 0;
  }

  get settings(): Settings {
    return this.runtime.config.settings;
  }

  emit(event: EventBody): void {
    this.runtime.emit(event, this.id);
  }

  /** This conversation's one instance of a service. Pass a module-level function: it is the key. */
  use<Service>(create: (agent: Agent) => Service): Service {
    return this.services.use(create);
  }

  dispose(): Promise<void> {
    return this.services.dispose();
  }

  /** Commits an entry as it is. Text from users and tools goes through `redact` first. */
  record<Body extends EntryBody>(body: Body, id?: string): Logged<Body> {
    const entry = this.log.append(body, id);
    this.context.apply(entry);
    this.emit({ type: "entry", entry });
    return entry;
  }

  state<Value>(key: string): Value | undefined {
    return this.states.get(key) as Value | undefined;
  }

  /** Logs the value unless it is already in force. */
  setState(key: string, value: unknown): void {
    if (Bun.deepEquals(this.states.get(key), value)) return;
    this.record({ kind: "state", key, value });
    this.states.set(key, value);
  }

  /** Wraps text so that the model can tell it from the user's own words. */
  note(text: string): ReminderMessage {
    return { kind: "reminder", text: `<chanto>\n${this.redact(text.trim())}\n</chanto>` };
  }

  /** Queues a note for the model's next request. With a key, it is sent only when it differs from the last. */
  remind(note: string, key?: string): void {
    const { text } = this.note(note);
    if (key !== undefined) {
      this.reminders = this.reminders.filter((reminder) => reminder.key !== key);
      if (this.context.reminded(key) === text) return;
    }
    this.reminders.push({ kind: "reminder", text, key });
  }

  /** Logs the queued reminders. Never call it between a reply's calls and their results. */
  flushReminders(): void {
    // One that cannot be saved stays queued.
    for (let [next] = this.reminders; next; [next] = this.reminders) {
      this.record(next);
      this.reminders = this.reminders.filter((reminder) => reminder !== next);
    }
  }

  async brief(): Promise<void> {
    for (const policy of this.policies) await policy.brief?.(this);
  }

  /** Makes text fit to store and send: secrets out, and no lone surrogate. */
  redact(text: string): string {
    return this.policies.reduce((clean, policy) => policy.redact?.(clean, this) ?? clean, text.toWellFormed());
  }

  hides(path: string): boolean {
    return this.policies.some((policy) => policy.hides?.(path, this));
  }

  /** Tells the policies of a milestone. Resolves to the first objection, if any. */
  async announce(
    name: string,
    data: JsonObject,
    more: Pick<Milestone, "signal" | "reply"> = {},
  ): Promise<string | undefined> {
    for (const policy of this.policies) {
      const objection = await policy.milestone?.({ name, data, ...more }, this);
      if (objection !== undefined) return objection;
    }
    return undefined;
  }

  /** Every tool that may be called, advertised or not. */
  tools(): readonly Tool[] {
    return this.policies.reduce((tools, policy) => policy.tools?.(tools, this) ?? tools, this.builtInTools);
  }

  prefix(): Prefix {
    this.lastPrefix = buildPrefix(this, this.lastPrefix);
    return this.lastPrefix;
  }

  /** What the model would be sent now. */
  request(): ModelRequest {
    const { system, tools } = this.prefix();
    const { think, effort } = this.choice;
    const messages = [...this.context.messages, ...this.reminders];
    return { system, tools, messages, think, effort, cacheKey: this.log.info.id };
  }

  contextTokens(): number {
    return this.context.tokens(this.prefix().tokens);
  }

  /** Books a request to the session. */
  charge(model: string, usage: Usage, setup?: Setup): void {
    this.main.log.recordRequest(model, usage, { agent: this.type, setup });
    const { spend } = this.runtime.status;
    this.runtime.setStatus({ spend: { ...spend, [model]: addSpend(spend[model] ?? NO_SPEND, spendOf(usage)) } });
  }
}
