import type { Runtime } from "../agent/runtime.ts";
import { Services } from "../agent/services.ts";
import type { Config } from "../config/config.ts";
import type { ClientCallName, ClientPayload } from "../protocol/client-call.ts";
import { type EventBody, MAIN_AGENT } from "../protocol/event.ts";
import { type Answers, type Question, unattendedAnswer } from "../protocol/interaction.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Problem } from "../protocol/problem.ts";
import type { Status } from "../protocol/status.ts";
import { ClientCalls } from "./client-calls.ts";
import { EventStream } from "./events.ts";
import { Interactions } from "./interactions.ts";

/** A session's events, status, questions and services. */
export class SessionRuntime implements Runtime {
  readonly events = new EventStream();
  readonly interactions = new Interactions((event) => this.emit(event));
  readonly clientCalls = new ClientCalls((event) => this.emit(event));
  readonly services = new Services<Runtime>(this);
  /** Aborted when the session starts to close. */
  readonly closing = new AbortController();
  status: Status;

  constructor(public config: Config) {
    this.status = {
      sessionId: "",
      title: null,
      saved: false,
      lastSession: null,
      cwd: config.cwd,
      root: config.root,
      busy: false,
      model: null,
      think: true,
      effort: null,
      mode: config.settings.mode,
      context: null,
      spend: {},
      toolCalls: 0,
      time: { durationMs: 0, modelMs: 0 },
      todos: [],
      jobs: [],
      agents: [],
      instructionFiles: [],
      mcpServers: [],
      ide: null,
      branch: null,
      pullRequest: null,
      statusLine: null,
      suggestion: null,
      awake: false,
      quiet: config.settings.optimize.quiet,
      loop: null,
      progress: null,
    };
  }

  get waitedMs(): number {
    return this.interactions.waitedMs;
  }

  setStatus(wanted: Partial<Status>): void {
    const changed = Object.entries(wanted).filter(
      ([key, value]) => !Bun.deepEquals(this.status[key as keyof Status], value),
    );
    if (changed.length === 0) return;
    const change = Object.fromEntries(changed);
    this.status = { ...this.status, ...change };
    this.emit({ type: "status", change });
  }

  emit(event: EventBody, agent = MAIN_AGENT): void {
    this.events.emit(event, agent);
  }

  notify(level: "info" | "warning" | "error", what: string | Problem): void {
    const { message, fix, detail }: Problem = typeof what === "string" ? { message: what } : what;
    this.emit({ type: "notice", level, message, fix, detail });
  }

  attends(kind: Question["kind"]): boolean {
    return this.config.launch.attends.includes(kind);
  }

  async ask<Asked extends Question>(question: Asked, signal?: AbortSignal): Promise<Answers[Asked["kind"]]> {
    const answer = this.attends(question.kind)
      ? await this.interactions.ask(
          question,
          AbortSignal.any(signal ? [signal, this.closing.signal] : [this.closing.signal]),
        )
      : unattendedAnswer(question);
    return answer as Answers[Asked["kind"]];
  }

  callClient<Name extends ClientCallName>(
    name: Name,
    payload: ClientPayload<Name>,
    signal?: AbortSignal,
  ): Promise<JsonObject> {
    return this.clientCalls.call(name, payload, signal);
  }

  use<Service>(create: (runtime: Runtime) => Service): Service {
    return this.services.use(create);
  }
}
