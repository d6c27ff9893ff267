import type { Turn } from "../../agent/turn.ts";
import type { Model } from "../../protocol/model.ts";
import { Failure } from "../../protocol/problem.ts";
import { addSpend, NO_SPEND } from "../../protocol/usage.ts";
import { dollars } from "../../view/money.ts";

export function checkBudgets(_model: Model, { agent }: Turn): void {
  const { session_usd, max_cost_usd } = agent.settings.spend;
  const limit = session_usd ?? max_cost_usd;
  const { costUsd } = Object.values(agent.runtime.status.spend).reduce(addSpend, NO_SPEND);
  if (limit === undefined || costUsd < limit) return;
  throw new Failure(`The session's budget of ${dollars(limit)} is used up (${dollars(costUsd)} spent).`, {
    fix: "Raise --max-cost or spend.session_usd.",
    code: "budget",
  });
}
