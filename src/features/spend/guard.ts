import { currentModel } from "../../agent/attempt.ts";
import { Denied } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { plural } from "../../platform/text.ts";
import type { Model } from "../../protocol/model.ts";
import { tokenCount } from "../../view/format.ts";
import { dollars } from "../../view/money.ts";
import { roster } from "../subagents/roster.ts";
import { cheaperThan, ratePerToken } from "./prices.ts";
import { purse, userIsThere } from "./purse.ts";

export interface Undertaking {
  /** Starts a sentence: "A team of 3". */
  what: string;
  /** How many agents will work, or how many rounds one will. */
  count: number;
  /** Rounds of this conversation, for which neither a cheaper model nor a cap is offered. */
  rounds?: boolean;
  /** The turn's model when absent. */
  model?: Model;
}

/** What the user agreed to. */
export interface Terms {
  count: number;
  /** The `provider/model` to use instead. */
  model?: string;
}

const ASSUMED_REQUESTS = 15;
const TOKENS_ADDED_PER_REQUEST = 3000;
const APPROVAL_MS = 10 * 60_000;

/** The prompt tokens of one agent whose context grows with each request. */
export function tokensFor(context: number, requests: number): number {
  return context * requests + (TOKENS_ADDED_PER_REQUEST * requests * (requests - 1)) / 2;
}

/** Asks before work that is likely to cost a lot. Throws `Denied` if it should not start. */
export async function guardSpend(turn: Turn, work: Undertaking): Promise<Terms> {
  const { agent, signal } = turn;
  const { runtime, settings } = agent.main;
  const { what, count, rounds, model = currentModel(turn) } = work;
  const { confirm_over_usd, confirm_over_tokens, limit_agents, non_interactive } = settings.spend;
  const state = runtime.use(purse);
  const { agentSteps, approved } = state;

  const requests = Math.ceil(agentSteps.reduce((sum, steps) => sum + steps, 0) / agentSteps.length) || ASSUMED_REQUESTS;
  const tokens = count * tokensFor(agent.contextTokens(), requests);
  const rate = await ratePerToken(model, runtime);
  const usd = rate === undefined ? undefined : rate * tokens;
  if (usd === undefined ? tokens <= confirm_over_tokens : usd <= confirm_over_usd) return { count };
  if (approved && Date.now() - approved.time < APPROVAL_MS) {
    const doubled = usd && approved.usd ? usd >= 2 * approved.usd : tokens >= 2 * approved.tokens;
    if (!doubled) return { count };
  }

  const size = `${tokenCount(tokens)} tokens`;
  const message = `${what} could ${usd === undefined ? `use about ${size}, at an unknown price` : `cost about ${dollars(usd)} (${size})`}.`;
  if (!userIsThere(runtime, "select")) {
    const threshold = `spend.confirm_over_${usd === undefined ? "tokens" : "usd"}`;
    if (non_interactive === "stop")
      throw new Denied(`Not started: ${message}`, { fix: `To allow it, the user can raise ${threshold}.` });
    runtime.notify("warning", { message, fix: 'spend.non_interactive = "stop" refuses such work.' });
    state.approved = { tokens, usd, time: Date.now() };
    return { count };
  }

  const cheaper = rounds ? undefined : await cheaperThan(model, agent);
  const cheaperRate = cheaper && (await ratePerToken(cheaper, runtime));
  const about = (cost?: number): string | undefined => (cost === undefined ? undefined : `about ${dollars(cost)}`);
  const options = [
    { value: "go", label: "Continue" },
    cheaper && {
      value: "cheaper",
      label: `Use ${cheaper.name} for subagents`,
      detail: about(cheaperRate && cheaperRate * tokens),
    },
    !rounds &&
      count > limit_agents && {
        value: "cap",
        label: `Cap at ${plural(limit_agents, "agent")}`,
        detail: about(usd && (usd * limit_agents) / count),
      },
    { value: "cancel", label: "Cancel" },
  ].flatMap((option) => option || []);
  const basis = `That assumes ${plural(requests, "request")} each on ${model.name}. A cache makes it less.`;
  const view = { kind: "text", text: basis, tone: "dim" } as const;
  const [choice = "cancel"] =
    (await runtime.ask({ kind: "select", title: message, view, options }, signal))?.values ?? [];
  if (choice === "cancel") throw new Denied(`Cancelled by the user: ${message}`);

  const { thrift } = runtime.use(roster);
  if (choice === "cap") {
    thrift.limit = limit_agents;
    state.approved = {
      tokens: (tokens * limit_agents) / count,
      usd: usd && (usd * limit_agents) / count,
      time: Date.now(),
    };
    return { count: limit_agents };
  }
  if (choice !== "cheaper") {
    state.approved = { tokens, usd, time: Date.now() };
    return { count };
  }
  thrift.model = cheaper?.spec;
  state.approved = { tokens, usd: cheaperRate && cheaperRate * tokens, time: Date.now() };
  return { count, model: thrift.model };
}
