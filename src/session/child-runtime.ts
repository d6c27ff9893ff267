import type { Runtime } from "../agent/runtime.ts";
import type { Config } from "../config/config.ts";
import type { Mode } from "../protocol/call.ts";
import type { EventBody } from "../protocol/event.ts";
import type { Answers, Question } from "../protocol/interaction.ts";
import type { Problem } from "../protocol/problem.ts";
import type { Status } from "../protocol/status.ts";

export interface ChildOptions {
  id: string;
  /** Names it in questions and warnings. */
  label: string;
  /** A mode of its own. It counts only while it is stricter than the parent's. */
  mode?: Mode;
  /** A checkout of its own. */
  place?: { root: string; cwd: string };
}

const STRICTEST_FIRST: readonly Mode[] = ["plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions"];
/** The parts of the status that describe one conversation. The rest belongs to the whole session. */
const OWN: readonly string[] = ["context", "todos", "instructionFiles", "model", "think", "effort", "suggestion"];

/** A subagent's view of its session: the same services and user, under its own name. */
export class ChildRuntime implements Runtime {
  readonly use: Runtime["use"];
  readonly attends: Runtime["attends"];
  readonly callClient: Runtime["callClient"];
  private readonly own: Partial<Status> = { context: null, todos: [] };
  private readonly placed = new WeakMap<Config, Config>();

  constructor(
    private readonly parent: Runtime,
    private readonly options: ChildOptions,
  ) {
    this.use = parent.use.bind(parent);
    this.attends = parent.attends.bind(parent);
    this.callClient = parent.callClient.bind(parent);
  }

  get config(): Config {
    const { place } = this.options;
    const { config } = this.parent;
    if (!place) return config;
    return this.placed.getOrInsertComputed(config, () => ({ ...config, ...place, project: config.project ?? config }));
  }

  get status(): Status {
    const { status } = this.parent;
    const { mode = status.mode, place } = this.options;
    const stricter = STRICTEST_FIRST.find((one) => one === mode || one === status.mode) ?? status.mode;
    return { ...status, ...this.own, ...place, mode: stricter };
  }

  get waitedMs(): number {
    return this.parent.waitedMs;
  }

  setStatus(change: Partial<Status>): void {
    for (const [key, value] of Object.entries(change)) {
      if (OWN.includes(key)) Object.assign(this.own, { [key]: value });
      else this.parent.setStatus({ [key]: value });
    }
  }

  emit(event: EventBody, agent = this.options.id): void {
    this.parent.emit(event, agent);
  }

  /** Information stays in the subagent's own transcript. Trouble reaches the user. */
  notify(level: "info" | "warning" | "error", what: string | Problem): void {
    const problem = typeof what === "string" ? { message: what } : what;
    if (level === "info") this.emit({ type: "notice", level, ...problem });
    else this.parent.notify(level, { ...problem, message: `${this.options.label}: ${problem.message}` });
  }

  ask<Asked extends Question>(question: Asked, signal?: AbortSignal): Promise<Answers[Asked["kind"]]> {
    const asked: Question = question;
    const { label } = this.options;
    const named =
      asked.kind === "permission" ? { question: `${label}: ${asked.question}` } : { title: `${label}: ${asked.title}` };
    return this.parent.ask({ ...question, ...named }, signal);
  }
}
