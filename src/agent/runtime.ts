import type { Config } from "../config/config.ts";
import type { ClientCallName, ClientPayload } from "../protocol/client-call.ts";
import type { EventBody } from "../protocol/event.ts";
import type { Answers, Question } from "../protocol/interaction.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Problem } from "../protocol/problem.ts";
import type { Status } from "../protocol/status.ts";

/** What a session lends to its agents. It outlives `/clear` and `/resume`. */
export interface Runtime {
  /** Replaced as a whole when settings are reloaded: read it at each use. */
  readonly config: Config;
  readonly status: Readonly<Status>;
  /** Milliseconds so far during which some question was waiting for the user. */
  readonly waitedMs: number;
  setStatus(change: Partial<Status>): void;
  emit(event: EventBody, agent?: string): void;
  notify(level: "info" | "warning" | "error", what: string | Problem): void;
  /** Whether somebody will answer this kind of question. */
  attends(kind: Question["kind"]): boolean;
  /** With nobody there, gives the question's unattended answer. Rejects when `signal` aborts. */
  ask<Asked extends Question>(question: Asked, signal?: AbortSignal): Promise<Answers[Asked["kind"]]>;
  /** Calls something that the driving program offered at launch. Rejects when that fails, or `signal` aborts. */
  callClient<Name extends ClientCallName>(
    name: Name,
    payload: ClientPayload<Name>,
    signal?: AbortSignal,
  ): Promise<JsonObject>;
  /** The session's one instance of a service. Pass a module-level function: it is the key. */
  use<Service>(create: (runtime: Runtime) => Service): Service;
}
