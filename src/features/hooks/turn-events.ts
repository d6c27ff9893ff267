import { type Prompt, Stopped } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { combine } from "../../extensions/hooks/answer.ts";
import { oneLine } from "../../platform/text.ts";
import { textOf } from "../../protocol/content.ts";
import { MAIN_AGENT } from "../../protocol/event.ts";
import type { ModelFailure, ModelFailureKind } from "../../protocol/model.ts";
import { attachedPath } from "../../protocol/requests/composer.ts";
import type { TurnResult } from "../../protocol/turn.ts";
import { started } from "../../session/started.ts";
import { stopped } from "./call-events.ts";
import { fire, hooksFor, modelName, passContext, transcriptPath } from "./fire.ts";

/** How often in a row hooks may send back a model that then calls no tool. */
const MAX_IDLE_CONTINUATIONS = 8;
const MAX_TITLE_COLUMNS = 200;

const FAILURE_NAMES: Partial<Record<ModelFailureKind, string>> = {
  "rate-limit": "rate_limit",
  quota: "billing_error",
  server: "server_error",
  "not-found": "model_not_found",
  rejected: "invalid_request",
  overflow: "invalid_request",
};

export async function beforePrompt({ content, shown, literal }: Prompt, turn: Turn): Promise<void> {
  const { agent, signal } = turn;
  if (agent.id !== MAIN_AGENT) return;
  const typed = content.filter((block) => block.type === "text" && !attachedPath(block.text));
  const prompt = literal && shown?.startsWith("/") ? shown : textOf(typed);
  const answer = combine(await fire(agent, "UserPromptSubmit", { prompt }, { turn, signal }));
  const reason = answer.stop ?? answer.block;
  if (reason) {
    agent.emit({ type: "draft", text: prompt });
    throw new Stopped(`A hook blocked the prompt: ${agent.redact(reason)}`);
  }
  passContext(agent, "UserPromptSubmit", answer);
  const { sessionTitle } = answer.specific;
  if (typeof sessionTitle !== "string" || !sessionTitle.trim()) return;
  agent.log.rename(oneLine(sessionTitle, MAX_TITLE_COLUMNS));
  agent.runtime.use(started).session?.showConversation();
}

export function presenter(turn: Turn): ((text: string) => Promise<string | undefined>) | undefined {
  const { agent, signal } = turn;
  if (hooksFor(agent, "MessageDisplay").length === 0) return undefined;
  return async (delta) => {
    const data = { message_id: crypto.randomUUID(), index: 0, final: true, delta };
    const { displayContent } = combine(await fire(agent, "MessageDisplay", data, { turn, signal })).specific;
    return typeof displayContent === "string" ? agent.redact(displayContent) : undefined;
  };
}

const continuations = new WeakMap<Turn, { idle: number; toolCalls: number }>();

export async function beforeStop(turn: Turn): Promise<string | undefined> {
  const { agent, signal, toolCalls } = turn;
  const main = agent.id === MAIN_AGENT;
  const event = main ? "Stop" : "SubagentStop";
  if (hooksFor(agent, event).length === 0) return undefined;
  const earlier = continuations.get(turn);
  const data = {
    stop_hook_active: earlier !== undefined,
    last_assistant_message: turn.text,
    model: modelName(turn),
    ...(!main && { agent_type: agent.type, agent_transcript_path: transcriptPath(agent) }),
  };
  const { stop, block, context } = combine(await fire(agent, event, data, { turn, signal }));
  signal.throwIfAborted();
  if (stop) throw stopped(agent.redact(stop));
  const feedback = [block, context].filter(Boolean).join("\n");
  if (!feedback) return undefined;

  const idle = earlier?.toolCalls === toolCalls ? earlier.idle + 1 : 1;
  if (idle > MAX_IDLE_CONTINUATIONS)
    throw new Stopped(`A ${event} hook still objects, and the model does nothing about it: ${agent.redact(feedback)}`);
  continuations.set(turn, { idle, toolCalls });
  agent.runtime.notify("info", `${event} hook: ${oneLine(agent.redact(feedback), 300)}`);
  return `A ${event} hook says that you are not done:\n${feedback}`;
}

export async function afterTurn({ outcome, problem, text }: TurnResult, { agent }: Turn): Promise<void> {
  if (agent.id !== MAIN_AGENT) return;
  if (outcome === "interrupted") await fire(agent, "Interrupt", { last_assistant_message: text });
  if (outcome !== "failed") return;
  const { kind, status, message } = problem as Partial<ModelFailure>;
  if (!kind) return;
  const error = status === 401 || status === 403 ? "authentication_failed" : (FAILURE_NAMES[kind] ?? "unknown");
  await agent.announce("StopFailure", { error, error_details: message, last_assistant_message: text || message });
}
