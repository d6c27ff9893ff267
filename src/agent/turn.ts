import type { Effort, Model } from "../protocol/model.ts";
import type { Denial, Submission, TurnOutcome, TurnResult, Verdict } from "../protocol/turn.ts";
import { NO_SPEND, type Spend } from "../protocol/usage.ts";
import type { Agent } from "./agent.ts";

/** One stretch of work, from a prompt or command to the moment the user has the floor again. */
export class Turn {
  text = "";
  steps = 0;
  toolCalls = 0;
  modelMs = 0;
  spend: Spend = NO_SPEND;
  maxSteps: number;
  structured?: unknown;
  verdict?: Verdict;
  readonly denials: Denial[] = [];
  /** For this turn only: a fallback, or what a skill asks for. */
  model?: Model;
  effort?: Effort;
  /** Set by a tool or policy to end the turn once the current calls have their results. */
  finished = false;
  /** Whoever started this turn checks its work, so verification and the test guard leave it alone. */
  ownChecks = false;
  /** Ends the wait before a retry. */
  skipWait?: () => void;

  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  private readonly startedAt = performance.now();
  private readonly waitedBefore: number;

  /** `takeQueued` hands over the messages that should join the turn at its next step. */
  constructor(
    readonly agent: Agent,
    readonly takeQueued: () => Submission[] = () => [],
  ) {
    this.maxSteps = agent.settings.max_turns;
    this.waitedBefore = agent.runtime.waitedMs;
  }

  interrupt(): void {
    this.controller.abort();
  }

  result(outcome: TurnOutcome, problem?: TurnResult["problem"]): TurnResult {
    const { text, steps, toolCalls, denials, spend, structured, verdict } = this;
    return {
      outcome,
      text,
      problem,
      steps,
      toolCalls,
      denials,
      spend,
      structured,
      verdict,
      durationMs: Math.round(performance.now() - this.startedAt),
      modelMs: Math.round(this.modelMs),
      waitedMs: Math.round(this.agent.runtime.waitedMs - this.waitedBefore),
    };
  }
}
