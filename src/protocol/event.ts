import type { CallHeading } from "./call.ts";
import type { ClientCall } from "./client-call.ts";
import type { Entry } from "./entry.ts";
import type { Interaction } from "./interaction.ts";
import type { JsonObject } from "./json.ts";
import type { ModelEvent, ModelFailure } from "./model.ts";
import type { Problem } from "./problem.ts";
import type { TerminalSettings } from "./requests/terminal.ts";
import type { Dictation } from "./requests/voice.ts";
import type { Status } from "./status.ts";
import type { Submission, TurnResult } from "./turn.ts";
import type { View } from "./view.ts";

export type EventBody =
  | { type: "turn-start" }
  /** A frontend shows `result.problem`; no separate error event repeats it. */
  | { type: "turn-end"; result: TurnResult }
  /** A request has left. Deltas follow, until an assistant entry or `retry` replaces them. */
  | { type: "step-start"; model: string }
  | Extract<ModelEvent, { type: "text" | "reasoning" | "call-delta" | "prefill" }>
  /** The step starts again after `waitMs`: forget its deltas. */
  | { type: "retry"; failure: ModelFailure; attempt: number; waitMs: number }
  /** Committed to the log. */
  | { type: "entry"; entry: Entry }
  /** The call is allowed and running. Its result entry ends it; a refused call has only that entry. */
  | ({ type: "call-start"; input: JsonObject } & CallHeading)
  /** The latest lines of a running call's output. Each replaces the last. */
  | { type: "call-progress"; callId: string; tail: string }
  /** What a wait is for, where no other event says so. `null` ends it. */
  | { type: "activity"; text: string | null; fraction?: number }
  | ({ type: "notice"; level: "info" | "warning" | "error" } & Problem)
  /** `name` is the event and what its matcher tests, as in "PreToolUse:Bash". */
  | { type: "hook-start"; id: string; event: string; name: string }
  | {
      type: "hook-end";
      id: string;
      event: string;
      name: string;
      stdout: string;
      stderr: string;
      exitCode?: number;
      outcome: "success" | "error" | "cancelled";
    }
  | { type: "view"; view: View }
  | { type: "status"; change: Partial<Status> }
  | { type: "queue"; queued: Submission[] }
  | { type: "interaction"; interaction: Interaction }
  | { type: "interaction-end"; id: string }
  /** The client answers with the `reply` request. */
  | { type: "client-call"; call: ClientCall }
  | { type: "client-call-cancelled"; id: string }
  /** Text for the user's prompt box. It goes before what is there, or joins it if `inserted`. */
  | { type: "draft"; text: string; inserted?: boolean }
  | { type: "dictation"; dictation: Dictation }
  /** Text for the user's clipboard. */
  | { type: "clipboard"; text: string }
  /** A frontend that has key bindings shows them. */
  | { type: "list-keys" }
  | { type: "terminal-settings"; settings: TerminalSettings }
  /** The conversation was replaced or rewound: take a new snapshot. */
  | { type: "reset" }
  /** The session takes no more input, and is stopping its turn. */
  | { type: "closing" }
  /** The session has shut down. No event follows. */
  | { type: "closed" };

export const MAIN_AGENT = "main";

export type Event = EventBody & { seq: number; agent: string };
