import type { Agent } from "../../agent/agent.ts";
import { MINUTE_MS } from "../../platform/clock.ts";
import { plural } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import { dollars } from "../../view/money.ts";
import { sessionSpend } from "../spend/purse.ts";
import type { CheckRun } from "../verify/run.ts";
import { type Goal, type GoalState, passes } from "./record.ts";

/** Ends a goal short of done, for a reason that is no error. */
export class Halt extends Failure {
  constructor(
    readonly state: GoalState,
    reason: string,
  ) {
    super(reason);
  }
}

/** What one sitting may use. A resumed goal gets a new one. */
export class Allowance {
  /** The limit that cut a turn short. */
  reached?: Halt;
  private readonly startedAt: number;
  private readonly spentBefore: number;
  private iterations = 0;
  private stale = 0;
  private best = { passing: -1, failures: Infinity };
  private warned = false;

  constructor(
    private readonly agent: Agent,
    private readonly kind: Goal["kind"],
  ) {
    this.startedAt = this.clock();
    this.spentBefore = sessionSpend(agent.runtime).costUsd;
  }

  /** Throws `Halt` once time or money has run out. It runs before each request. */
  check(): void {
    const { max_minutes, max_cost_usd } = this.agent.settings.goal;
    const { costUsd, priceUnknown } = sessionSpend(this.agent.runtime);
    if (max_cost_usd && priceUnknown && !this.warned) {
      this.warned = true;
      this.agent.runtime.notify("warning", "This model's price is unknown, so goal.max_cost_usd cannot stop it.");
    }
    if (this.clock() - this.startedAt >= max_minutes * MINUTE_MS)
      this.reached = limit(plural(max_minutes, "minute"), "goal.max_minutes");
    if (max_cost_usd && costUsd - this.spentBefore >= max_cost_usd)
      this.reached = limit(dollars(max_cost_usd), "goal.max_cost_usd");
    if (this.reached) throw this.reached;
  }

  /** Progress is more criteria passing than ever before, or as many with fewer failures in them and the project. */
  note(criteria: readonly CheckRun[], regressed: readonly CheckRun[] = []): void {
    const passing = criteria.filter(passes).length;
    const failures = [...criteria, ...regressed].reduce((sum, { failing }) => sum + failing.length, regressed.length);
    const better = passing > this.best.passing || (passing === this.best.passing && failures < this.best.failures);
    if (better) this.best = { passing, failures };
    this.stale = better ? 0 : this.stale + 1;
  }

  /** Throws `Halt` unless another iteration may begin. */
  begin(): void {
    const { goal, guardrails } = this.agent.settings;
    const [most, key] =
      this.kind === "outcome"
        ? [guardrails.max_attempts, "guardrails.max_attempts"]
        : [goal.max_iterations, "goal.max_iterations"];
    this.check();
    if (this.stale >= goal.max_stale_iterations)
      throw new Halt("stalled", `There was no progress in ${plural(this.stale, "iteration")}.`);
    if (this.iterations++ >= most) throw limit(plural(most, "iteration"), key);
  }

  /** The user has given the work a new direction. */
  renew(): void {
    Object.assign(this, { stale: 0, best: { passing: -1, failures: Infinity } });
  }

  private clock(): number {
    return performance.now() - this.agent.runtime.waitedMs;
  }
}

function limit(amount: string, key: string): Halt {
  return new Halt("out of limits", `It reached its limit of ${amount} (${key}).`);
}
