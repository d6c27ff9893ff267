import type { Settings } from "../../config/schema.ts";
import { Failure } from "../../protocol/problem.ts";
import { dollars } from "../../view/money.ts";
import { current } from "../goal/current.ts";
import type { Lead } from "../goal/lead.ts";
import { limitsOf, sessionSpend } from "../spend/purse.ts";

export function teamBudget(settings: Settings): number {
  return Math.min(settings.team.max_cost_usd, limitsOf(settings).session ?? Infinity);
}

/** Throws once the budget is used up. */
export function checkBudget(budgetUsd: number, spentUsd: number): void {
  if (spentUsd >= budgetUsd)
    throw new Failure(`The team's budget of ${dollars(budgetUsd)} is used up: ${dollars(spentUsd)} spent.`, {
      fix: "Raise team.max_cost_usd, and --max-cost if you gave it.",
      code: "budget",
    });
}

/** Counts what the lead spends from now on. `check` gets the sum before each of its requests. */
export function meterLead({ agent: { runtime } }: Lead, check: (usd: number) => void): Disposable & { usd(): number } {
  const before = sessionSpend(runtime).costUsd;
  const usd = (): number => sessionSpend(runtime).costUsd - before;
  const state = runtime.use(current);
  state.checkLimits = () => check(usd());
  return { usd, [Symbol.dispose]: () => void Object.assign(state, { checkLimits: undefined }) };
}
