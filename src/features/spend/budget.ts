import type { Agent } from "../../agent/agent.ts";
import type { Turn } from "../../agent/turn.ts";
import { waitFor } from "../../platform/process.ts";
import { Failure } from "../../protocol/problem.ts";
import { addSpend, type Spend } from "../../protocol/usage.ts";
import { dayOf } from "../../store/ledger.ts";
import { percent } from "../../view/format.ts";
import { dollars } from "../../view/money.ts";
import { limitsOf, purse, type Span, sayOnce, sessionSpend, userIsThere } from "./purse.ts";

export interface Budget {
  span: Span;
  /** "Today's budget" */
  name: string;
  /** Changes with the session, day or month, and with the limit. */
  key: string;
  limit: number;
  spent: Spend;
}

const NAMES: Record<Span, string> = {
  session: "The session's budget",
  day: "Today's budget",
  month: "This month's budget",
};
const NOTES_AT = [0.8, 0.5];
/** Sums of small amounts fall short of a round number by this much. */
const ROUNDING_USD = 1e-9;

/** The budgets in force. A day's and a month's are read afresh, since other sessions spend from them too. */
export function budgetsOf({ runtime, settings }: Agent): Budget[] {
  const { store } = runtime.use(purse);
  const own = sessionSpend(runtime);
  const today = dayOf(Date.now());
  const starts = { session: runtime.status.sessionId, day: today, month: `${today.slice(0, 8)}01` };
  return (Object.entries(limitsOf(settings)) as [Span, number?][]).flatMap(([span, limit]) => {
    if (limit === undefined) return [];
    const saved = span === "session" ? undefined : store?.ledger.total({ since: starts[span] });
    const spent = saved && store?.ephemeral ? addSpend(saved, own) : (saved ?? own);
    return { span, name: NAMES[span], key: `${span} ${starts[span]} ${limit}`, limit, spent };
  });
}

/** Throws a `Failure` with the code "budget" unless the next request may be sent. */
export async function checkBudgets(turn: Turn): Promise<void> {
  const { main } = turn.agent;
  const state = main.runtime.use(purse);
  for (;;) {
    const usedUp = noteBudgets(main).find(
      ({ key, limit, spent }) => spent.costUsd + ROUNDING_USD >= (state.extended.get(key) ?? limit),
    );
    if (!usedUp) return;
    // What an idle session asks of the model by itself, such as a suggestion, is not worth a question.
    const working = main.runtime.status.busy || turn.agent !== main;
    if (state.refused || !working || !userIsThere(main.runtime, "confirm")) throw exhausted(usedUp);
    if (state.asking) await waitFor(Promise.allSettled([state.asking]), undefined, turn.signal);
    else {
      state.asking = askToGoOn(usedUp, turn).finally(() => {
        state.asking = undefined;
      });
      await state.asking;
    }
    turn.signal.throwIfAborted();
  }
}

/** Says, once each, how far a budget has been used and what it cannot count. */
export function noteBudgets(agent: Agent): Budget[] {
  const budgets = budgetsOf(agent);
  for (const [model, { priceUnknown }] of Object.entries(agent.runtime.status.spend)) {
    if (!priceUnknown) continue;
    sayOnce(agent, `unpriced ${model}`, "warning", {
      message: `The budget cannot be enforced for ${model}: its price is unknown.`,
      fix: `Give its input and output prices under [pricing."${model}"] in config.toml.`,
    });
  }
  if (agent.runtime.use(purse).store?.ephemeral && budgets.some(({ span }) => span !== "session")) {
    sayOnce(agent, "unsaved", "warning", {
      message: "This session is not saved, so other sessions will not count its cost toward the day or month.",
    });
  }
  for (const { name, key, limit, spent } of budgets) {
    const mark = NOTES_AT.find((share) => spent.costUsd + ROUNDING_USD >= share * limit);
    if (!mark || spent.costUsd + ROUNDING_USD >= limit) continue;
    sayOnce(agent, `${key} ${mark}`, mark > 0.5 ? "warning" : "info", {
      message: `${name} is ${percent(spent.costUsd + ROUNDING_USD, limit)} used: ${dollars(spent.costUsd)} of ${dollars(limit)}.`,
    });
  }
  return budgets;
}

async function askToGoOn(budget: Budget, { agent: { main }, signal }: Turn): Promise<void> {
  const state = main.runtime.use(purse);
  const next = budget.spent.costUsd + budget.limit / 2;
  const yes = `Go on, and ask again at ${dollars(next)}`;
  if (
    await main.runtime.ask({ kind: "confirm", title: usedUpText(budget), yes, no: "Stop", unattended: false }, signal)
  )
    state.extended.set(budget.key, next);
  else state.refused = true;
}

function usedUpText({ name, limit, spent }: Budget): string {
  return `${name} of ${dollars(limit)} is used up: ${dollars(spent.costUsd)} spent.`;
}

function exhausted(budget: Budget): Failure {
  const flag = budget.span === "session" ? "--max-cost or " : "";
  return new Failure(usedUpText(budget), { fix: `Raise it with ${flag}spend.${budget.span}_usd.`, code: "budget" });
}
