import type { Agent } from "../../agent/agent.ts";
import { totalTokens } from "../../agent/context.ts";
import { addSpend, NO_SPEND, type Spend, spendOf } from "../../protocol/usage.ts";
import type { View } from "../../protocol/view.ts";
import { percent, tokenCount } from "../../view/format.ts";
import { costText, dollars } from "../../view/money.ts";
import { budgetsOf } from "../spend/budget.ts";
import { sessionSpend } from "../spend/purse.ts";
import { bar, figures, spendTable, unpricedNote, usageLine } from "./tables.ts";

const MOST_TOOLS = 8;

export function costViews(agent: Agent): View[] {
  const { runtime } = agent;
  const total = sessionSpend(runtime);
  if (total.requests === 0)
    return [{ kind: "text", text: "This session has made no request yet." }, ...budgetViews(agent)];
  const models = Object.entries(runtime.status.spend);
  const agents = spendByAgent(agent);
  return [
    { kind: "table", title: `This session's cost: ${costText(total)}`, rows: [[usageLine(total)]] },
    spendTable("Model", models),
    ...(agents.size > 1 ? [spendTable("Agent", agents)] : []),
    ...toolViews(agent),
    ...budgetViews(agent),
    ...unpricedNote(models),
  ];
}

export function budgetViews(agent: Agent): View[] {
  const rows = budgetsOf(agent).map(({ name, limit, spent }) => [
    name,
    `${costText(spent)} of ${dollars(limit)}`,
    spent.priceUnknown ? "unpriced requests are not counted" : percent(spent.costUsd + 1e-9, limit),
  ]);
  return rows.length > 0 ? [{ kind: "table", rows }] : [];
}

function spendByAgent({ log }: Agent): Map<string, Spend> {
  const spends = new Map<string, Spend>();
  for (const { agent, time, usage } of log.bookedRequests()) {
    const name = agent ?? (time === 0 ? "imported" : "main");
    spends.set(name, addSpend(spends.get(name) ?? NO_SPEND, spendOf(usage)));
  }
  return spends;
}

/** Providers bill requests, not tools, so a tool's share is what its results added to the conversation. */
function toolViews({ log }: Agent): View[] {
  const tools = [...Map.groupBy(log.all("result"), ({ name }) => name)]
    .map(([name, results]) => ({ name, calls: results.length, tokens: totalTokens(results) }))
    .toSorted((a, b) => b.tokens - a.tokens)
    .slice(0, MOST_TOOLS);
  const most = tools[0]?.tokens ?? 0;
  const rows = tools.map(({ name, calls, tokens }) => [
    name,
    String(calls),
    `~${tokenCount(tokens)}`,
    bar(tokens, most),
  ]);
  return rows.length > 0 ? [figures(["Tool", "Calls", "Tokens added", ""], rows)] : [];
}
