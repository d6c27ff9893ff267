import type { Agent } from "../../agent/agent.ts";
import { currentModel } from "../../agent/attempt.ts";
import { Denied } from "../../agent/policy.ts";
import type { Runtime } from "../../agent/runtime.ts";
import type { Turn } from "../../agent/turn.ts";
import { plural } from "../../platform/text.ts";
import type { Model } from "../../protocol/model.ts";
import { tokenCount } from "../../view/format.ts";
import { dollars } from "../../view/money.ts";
import { type Roster, roster } from "../subagents/roster.ts";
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

/** What a piece of work is likely to take. `usd` is absent where the price is unknown. */
interface Estimate {
  tokens: number;
  usd?: number;
}

/** A way to go ahead. `thrift` then holds for the rest of the session. */
interface Offer {
  value: string;
  label: string;
  estimate: Estimate;
  thrift?: Roster["thrift"];
}

const ASSUMED_REQUESTS = 15;
const TOKENS_ADDED_PER_REQUEST = 3000;
const APPROVAL_MS = 10 * 60_000;

/** The prompt tokens of one agent whose context grows with each request. */
function tokensFor(context: number, requests: number): number {
  return context * requests + (TOKENS_ADDED_PER_REQUEST * requests * (requests - 1)) / 2;
}

/** Asks before work that is likely to cost a lot. Throws `Denied` if it should not start. */
export async function guardSpend(turn: Turn, work: Undertaking): Promise<Terms> {
  const { agent } = turn;
  const { runtime, settings } = agent.main;
  const { what, count, model = currentModel(turn) } = work;
  const { confirm_over_usd, confirm_over_tokens, non_interactive } = settings.spend;
  const state = runtime.use(purse);
  const { agentSteps, approved } = state;
  const requests = Math.ceil(agentSteps.reduce((sum, steps) => sum + steps, 0) / agentSteps.length) || ASSUMED_REQUESTS;
  const tokens = count * tokensFor(agent.contextTokens(), requests);
  const estimate = await priced(tokens, model, runtime);
  const { usd } = estimate;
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
    state.approved = { ...estimate, time: Date.now() };
    return { count };
  }

  const offers: Offer[] = [
    { value: "go", label: "Continue", estimate },
    ...(work.rounds ? [] : await savings(agent, model, count, estimate)),
  ];
  const options = offers.map(({ value, label, estimate: { usd: cost }, thrift }) => ({
    value,
    label,
    detail: thrift && cost !== undefined ? `about ${dollars(cost)}` : undefined,
  }));
  const basis = `That assumes ${plural(requests, "request")} each on ${model.name}. A cache makes it less.`;
  const view = { kind: "text", text: basis, tone: "dim" } as const;
  const answer = await runtime.ask(
    { kind: "select", title: message, view, options: [...options, { value: "cancel", label: "Cancel" }] },
    turn.signal,
  );
  const chosen = offers.find(({ value }) => value === answer?.values[0]);
  if (!chosen) throw new Denied(`Cancelled by the user: ${message}`);
  Object.assign(runtime.use(roster).thrift, chosen.thrift);
  state.approved = { ...chosen.estimate, time: Date.now() };
  return { count: chosen.thrift?.limit ?? count, model: chosen.thrift?.model };
}

async function priced(tokens: number, model: Model, runtime: Runtime): Promise<Estimate> {
  const rate = await ratePerToken(model, runtime);
  return { tokens, usd: rate && rate * tokens };
}

/** The ways to have agents do the work for less: a cheaper model, and fewer of them. */
async function savings(agent: Agent, model: Model, count: number, { tokens, usd }: Estimate): Promise<Offer[]> {
  const { runtime, settings } = agent.main;
  const limit = settings.spend.limit_agents;
  const offers: Offer[] = [];
  const cheaper = await cheaperThan(model, agent);
  if (cheaper) {
    const label = `Use ${cheaper.name} for subagents`;
    const estimate = await priced(tokens, cheaper, runtime);
    offers.push({ value: "cheaper", label, estimate, thrift: { model: cheaper.spec } });
  }
  if (count > limit) {
    const estimate = { tokens: (tokens * limit) / count, usd: usd && (usd * limit) / count };
    offers.push({ value: "cap", label: `Cap at ${plural(limit, "agent")}`, estimate, thrift: { limit } });
  }
  return offers;
}
