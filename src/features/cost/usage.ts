import { currentModel } from "../../agent/attempt.ts";
import { plural } from "../../platform/text.ts";
import { Failure, UsageFailure } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { CommandContext } from "../../session/command.ts";
import { dayOf } from "../../store/ledger.ts";
import { costText } from "../../view/money.ts";
import { chosenModel } from "../models/choice.ts";
import { requestedModel } from "../models/requested.ts";
import { cheaperThan } from "../spend/prices.ts";
import { roster } from "../subagents/roster.ts";
import { providerLimits } from "./limits.ts";
import { budgetViews, costViews } from "./session.ts";
import { spendTable, unpricedNote, usageLine } from "./tables.ts";

export async function runUsage(context: CommandContext): Promise<void> {
  const { words, args, show } = context;
  const [verb = "", value, extra] = words;
  const action = extra === undefined ? verb.toLowerCase() : undefined;
  if (action === "") show({ kind: "group", views: overview(context) });
  else if (action === "today" && !value) show({ kind: "group", views: today(context) });
  else if (action === "cheaper") show(await chooseModel(context, value));
  else if (action === "limit") show(chooseLimit(context, value));
  else {
    throw new UsageFailure(`/usage does not know "${args}".`, {
      fix: "Use /usage, /usage today, /usage cheaper [model|off] or /usage limit [n|off].",
    });
  }
}

function overview({ agent }: CommandContext): View[] {
  const { model, limit } = agent.runtime.use(roster).thrift;
  const rows = [...(model ? [["Subagents use", model]] : []), ...(limit ? [["Agents at once", String(limit)]] : [])];
  const server = chosenModel(agent)?.server;
  return [
    ...costViews(agent),
    ...(server?.lastHeaders ? [providerLimits(server.label, server.lastHeaders, Date.now())] : []),
    ...(rows.length > 0 ? [{ kind: "table", rows } as const] : []),
  ];
}

function today({ session, agent }: CommandContext): View[] {
  const period = { since: dayOf(Date.now()) };
  const total = session.store.ledger.total(period);
  if (total.requests === 0) return [{ kind: "text", text: "No request has been made today." }, ...budgetViews(agent)];
  const models = session.store.ledger.byModel(period);
  const title = `Today's cost, over ${plural(total.sessions, "session")}: ${costText(total)}`;
  return [
    { kind: "table", title, rows: [[usageLine(total)]] },
    spendTable("Model", models),
    ...budgetViews(agent),
    ...unpricedNote(models),
  ];
}

async function chooseModel({ agent, turn }: CommandContext, name?: string): Promise<string> {
  const { thrift } = agent.runtime.use(roster);
  if (name?.toLowerCase() === "off") {
    thrift.model = undefined;
    return "Subagents use their usual models.";
  }
  const current = currentModel(turn);
  const model = name ? requestedModel(name, agent) : await cheaperThan(current, agent);
  if (!model) {
    throw new Failure(
      name ? `${name} is not a model of ${current.provider}.` : `No model is known to be cheaper than ${current.name}.`,
      {
        fix: "Name one with /usage cheaper provider/model, or set spend.cheap_model.",
      },
    );
  }
  thrift.model = model.spec;
  return `New subagents use ${model.spec} in this session. /usage cheaper off undoes that.`;
}

function chooseLimit({ agent }: CommandContext, given = String(agent.settings.spend.limit_agents)): string {
  const off = given.toLowerCase() === "off";
  if (!off && !/^[1-9]\d{0,3}$/.test(given))
    throw new UsageFailure(`"${given}" is not a number of agents.`, {
      fix: "Use /usage limit 2, or /usage limit off.",
    });
  agent.runtime.use(roster).thrift.limit = off ? undefined : Number(given);
  return off
    ? "The cap on agents is off."
    : `At most ${plural(Number(given), "agent")} will work at once in this session.`;
}
