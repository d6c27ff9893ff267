import { textOf } from "../../protocol/content.ts";
import type { Model } from "../../protocol/model.ts";
import { type Failure, toProblem } from "../../protocol/problem.ts";
import type { Agent } from "../agent.ts";
import { ModelError } from "../attempt.ts";
import { messageTokens, totalTokens } from "../context.ts";
import { isOutage } from "../retry.ts";
import type { Turn } from "../turn.ts";
import { unseenStart } from "./survivors.ts";

/** The state key for `/autocompact`: a token count, "off", or "auto". */
export const AUTOCOMPACT = "autocompact";
export type Autocompact = number | "off" | "auto";

const MAX_LIMIT_SHARE = 0.95;
/** Blanking must get this far under the limit, or it would break the cache again a few steps later. */
const BLANKING_GOAL = 0.7;
/** Short of this share of the window, a summary must have this share of the limit to replace. */
const FULL_SHARE = 0.9;
const WORTHWHILE_SHARE = 0.25;
const RECENT_RESULTS_KEPT = 3;
const SMALL_RESULT_TOKENS = 100;

interface Memory {
  /** The model that the user had chosen at the last request. */
  served?: Model;
  /** The turn in which making room did not help; it is not tried again there. */
  gaveUpIn?: Turn;
  warnedOfWindow?: number;
}

const memory = (): Memory => ({});

/** The size at which the context is compacted, or undefined when that is off. */
export function compactionLimit(agent: Agent, window: number): number | undefined {
  const setting = agent.state<Autocompact>(AUTOCOMPACT) ?? "auto";
  if (setting === "off") return undefined;
  return Math.floor(
    setting === "auto" ? window * agent.settings.compact_threshold : Math.min(setting, window * MAX_LIMIT_SHARE),
  );
}

/** Shrinks the context before a request, if it has reached the limit. */
export async function makeRoom(turn: Turn, model: Model): Promise<void> {
  const { agent } = turn;
  const state = agent.use(memory);
  const previous = state.served ?? model;
  state.served = agent.choice.model;

  const window = await model.window();
  if (state.warnedOfWindow !== window && warnIfCramped(agent, model, window)) state.warnedOfWindow = window;
  const limit = compactionLimit(agent, window);
  if (limit === undefined || agent.contextTokens() < limit || state.gaveUpIn === turn || !hasHistory(agent)) return;
  if (blankOldResults(agent, limit * BLANKING_GOAL)) return;
  const isFull = (): boolean => agent.contextTokens() >= Math.max(limit, window * FULL_SHARE);
  if (!isFull() && replaceableTokens(agent) < limit * WORTHWHILE_SHARE) return;

  // After a switch to a smaller window, the model that can still read everything writes the summary.
  const writer = !turn.model && (await previous.window()) > window ? previous : model;
  try {
    await compactFor(turn, writer, window).catch((error: unknown) => {
      if (writer === model || !(error instanceof ModelError)) throw error;
      return compactFor(turn, model, window);
    });
    if (isFull()) state.gaveUpIn = turn;
  } catch (error) {
    // An outage is the step's to deal with: a fallback then gets to make room.
    if (turn.signal.aborted || isOutage(error)) throw error;
    agent.runtime.notify("warning", toProblem(error));
    state.gaveUpIn = turn;
  }
}

function warnIfCramped(agent: Agent, model: Model, window: number): boolean {
  const { tokens } = agent.prefix();
  if (tokens <= window / 2 || tokens >= window || agent.parent) return false;
  agent.runtime.notify("warning", {
    message: `The system prompt and tools take about ${tokens} of ${model.name}'s ${window} tokens, which leaves little room for work.`,
    fix: `Use --bare for a smaller prompt, or ${largerWindow(model)}.`,
  });
  return true;
}

/** The size of the steps and earlier prompts that a summary would stand for. */
function replaceableTokens({ context: { messages } }: Agent): number {
  const request = messages.findLast(({ kind }) => kind === "user");
  const seen = messages.slice(0, unseenStart(messages));
  return totalTokens(seen.filter((message) => message.kind !== "reminder" && message !== request));
}

/** Shrinks the context after the server has refused it. `count` numbers the refusals of this step. */
export async function recoverFromOverflow(turn: Turn, model: Model, error: ModelError, count: number): Promise<void> {
  const { agent } = turn;
  const window = await model.window();
  const limit = compactionLimit(agent, window);
  if (limit === undefined) {
    throw new ModelError({ ...error.problem, fix: "Automatic compaction is off. Run /compact, or /autocompact auto." });
  }
  if (count > 1 || !hasHistory(agent)) throw tooLarge(agent, model, window, error);
  agent.runtime.notify("info", "The conversation has outgrown the window. Compacting.");
  // Many refusals name no limit. It then lies somewhere below what was sent, whatever the window was taken to be.
  await compactFor(turn, model, window, Math.min(window, agent.contextTokens()));
}

async function compactFor(turn: Turn, model: Model, window: number, refusedAt?: number): Promise<void> {
  const { compact } = await import("./compact.ts");
  await compact(turn, { trigger: "auto", model, window, refusedAt });
}

function hasHistory(agent: Agent): boolean {
  const { messages } = agent.context;
  return messages.some(({ kind }) => kind === "assistant") || messages.filter(({ kind }) => kind === "user").length > 1;
}

/** Blanks all but the latest results, but only if that alone reaches `goal`. */
function blankOldResults(agent: Agent, goal: number): boolean {
  const { messages } = agent.context;
  const seen = messages.slice(0, messages.findLastIndex(({ kind }) => kind === "assistant") + 1);
  const old = seen
    .filter((message) => message.kind === "result")
    .slice(0, -RECENT_RESULTS_KEPT)
    .filter((result) => messageTokens(result) > SMALL_RESULT_TOKENS);
  const saved = old.reduce((sum, result) => sum + messageTokens(result) - SMALL_RESULT_TOKENS / 4, 0);
  if (agent.contextTokens() - saved > goal) return false;
  agent.record({ kind: "context-edit", blank: old.map(({ id }) => id), drop: [] });
  agent.runtime.notify("info", `Removed ${old.length} old tool results from the context to make room.`);
  return true;
}

function largerWindow({ local }: Model): string {
  return local
    ? "load the model with a larger window (--num-ctx for Ollama, -c for llama-server)"
    : "pick a larger /model";
}

function tooLarge(agent: Agent, model: Model, window: number, error: ModelError): Failure {
  const prompt = agent.context.messages.findLast((message) => message.kind === "user");
  const larger = largerWindow(model);
  const promptIsLarge = prompt && textOf(prompt.content).length > window;
  const tokens = agent.contextTokens();
  const size = tokens < window ? "" : ` of ${window}`;
  return new ModelError({
    ...error.problem,
    message: `The request (about ${tokens} tokens) does not fit ${model.name}'s window${size}, and compacting cannot shrink it further.`,
    fix: promptIsLarge ? `Send a shorter prompt, or ${larger}.` : `Use --bare for a smaller prompt, or ${larger}.`,
    detail: error.problem.detail ?? error.message,
  });
}
