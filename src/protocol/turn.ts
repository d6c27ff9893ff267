import type { InputBlock } from "./content.ts";
import type { JsonObject } from "./json.ts";
import type { ModelFailure } from "./model.ts";
import type { Problem } from "./problem.ts";
import type { Spend } from "./usage.ts";

/** Something that the user or a program hands to a session. */
export interface Submission {
  content: InputBlock[];
  /** What the user saw in the prompt, where it differs: collapsed pastes, image tags. */
  shown?: string;
  /** During a turn: join it at its next step (the default), wait for its end, or stop it. */
  delivery?: "step" | "turn" | "now";
  /** Plain text for the model, even if it starts like a command. */
  literal?: boolean;
  /** The text whose `@` words name files to attach, where that is not the whole prompt. */
  mentions?: string;
  /** Written by a program, not typed by the user. */
  automatic?: boolean;
  /** The entry id to log it under. */
  id?: string;
}

export interface Denial {
  callId: string;
  name: string;
  input: JsonObject;
  /** Names the rule that would allow the call. */
  reason: string;
}

export type TurnOutcome =
  | "completed"
  | "interrupted"
  | "failed"
  /** It reached `max_turns`. */
  | "step-limit"
  /** A policy, such as a hook, dropped the prompt or ended the turn. */
  | "stopped"
  /** It was taken out of the queue before it ran. */
  | "withdrawn";

/** How one run of a check went. */
export interface CheckOutcome {
  command: string;
  status: "passed" | "failed" | "timed-out" | "no-tests";
  durationMs: number;
  /** The names of failing tests, as far as the output gives them. */
  failing: string[];
  /** Those of `failing` that failed before the prompt too. Absent where that is not known. */
  preexisting?: string[];
}

/** What Chanto itself saw pass or fail. Nothing that a model writes goes into it. */
export interface Verdict {
  verified: boolean;
  /** One line, which starts "Verified:" or "⚠ Not verified:". */
  line: string;
  checks: CheckOutcome[];
}

export interface TurnResult {
  outcome: TurnOutcome;
  /** The model's last words. */
  text: string;
  problem?: Problem | ModelFailure;
  /** Replies from the model; 0 for a command that asked it nothing. */
  steps: number;
  toolCalls: number;
  denials: Denial[];
  /** Every request of the turn, compaction included. */
  spend: Spend;
  durationMs: number;
  modelMs: number;
  /** The part of `durationMs` spent waiting for the user. */
  waitedMs: number;
  /** The answer to `--json-schema`. */
  structured?: unknown;
  /** Present when the work was to be verified. */
  verdict?: Verdict;
}

export function succeeded({ outcome }: Pick<TurnResult, "outcome">): boolean {
  return outcome === "completed" || outcome === "stopped";
}
