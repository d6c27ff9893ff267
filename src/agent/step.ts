import { textOf } from "../protocol/content.ts";
import type { AssistantMessage } from "../protocol/entry.ts";
import type { Model } from "../protocol/model.ts";
import { attempt, currentModel, type Delta, isOverflow } from "./attempt.ts";
import { makeRoom, recoverFromOverflow } from "./compaction/room.ts";
import { withRetries } from "./retry.ts";
import type { Turn } from "./turn.ts";

/** The reply so far. */
interface Streamed {
  text: string;
  reasoning: string;
}

class LoopingReasoning extends Error {}

const LOOP_CHECK_CHARS = 4000;
const LOOP_SAMPLE_CHARS = 300;
const LOOP_REPEATS = 5;

/** Gets the model's next reply and logs it. If that fails or is interrupted, logs the text that had arrived. */
export async function takeStep(turn: Turn): Promise<AssistantMessage> {
  const { agent } = turn;
  const streamed: Streamed = { text: "", reasoning: "" };
  try {
    const reply = await withRetries(turn, (model) => askModel(turn, model, streamed));
    turn.steps++;
    const previous = agent.context.messages.findLast((message) => message.kind !== "reminder");
    const continues = previous?.kind === "assistant" && previous.stop === "length";
    turn.text = (continues ? turn.text : "") + textOf(reply.content);
    const logged = agent.record(reply);
    await showContextUse(turn);
    return logged;
  } catch (error) {
    if (streamed.text.trim()) {
      turn.text = streamed.text.toWellFormed();
      const stop = turn.signal.aborted ? "interrupted" : "failed";
      agent.record({
        kind: "assistant",
        content: [{ type: "text", text: turn.text }],
        model: currentModel(turn).spec,
        stop,
      });
    }
    throw error;
  }
}

async function askModel(turn: Turn, model: Model, streamed: Streamed): Promise<AssistantMessage> {
  const { agent } = turn;
  agent.flushReminders();
  await makeRoom(turn, model);
  let { think } = agent.choice;
  const [present] = agent.policies.flatMap((policy) => policy.presenter?.(turn) ?? []);
  for (let overflows = 0; ; ) {
    agent.flushReminders();
    Object.assign(streamed, { text: "", reasoning: "" });
    agent.emit({ type: "step-start", model: model.spec });
    try {
      const request = { ...agent.request(), think, effort: turn.effort ?? agent.choice.effort };
      const reply = await attempt(turn, model, request, (delta) => {
        follow(streamed, delta, think);
        if (!present || delta.type !== "text") agent.emit(delta);
      });
      Object.assign(streamed, { text: "", reasoning: "" });
      const message: AssistantMessage = { kind: "assistant", model: model.spec, ...reply };
      const text = present && textOf(reply.content);
      if (!text) return message;
      const shown = await present(text);
      agent.emit({ type: "text", text: shown ?? text });
      return { ...message, shown };
    } catch (error) {
      if (isOverflow(error)) {
        await recoverFromOverflow(turn, model, error, ++overflows);
      } else if (error instanceof LoopingReasoning) {
        const message = "The model's reasoning is going in circles. Asking again without it.";
        agent.emit({ type: "retry", failure: { kind: "slip", message }, attempt: 1, waitMs: 0 });
        think = false;
      } else {
        throw error;
      }
    }
  }
}

function follow(streamed: Streamed, delta: Delta, think: boolean): void {
  if (delta.type === "text") streamed.text += delta.text;
  if (delta.type !== "reasoning" || !think) return;
  streamed.reasoning += delta.text;
  if (streamed.reasoning.length < 2 * LOOP_CHECK_CHARS) return;
  if (streamed.reasoning.split(streamed.reasoning.slice(-LOOP_SAMPLE_CHARS)).length > LOOP_REPEATS)
    throw new LoopingReasoning();
  streamed.reasoning = streamed.reasoning.slice(-LOOP_CHECK_CHARS);
}

export async function showContextUse(turn: Turn): Promise<void> {
  const window = await currentModel(turn).window();
  turn.agent.runtime.setStatus({ context: { used: turn.agent.contextTokens(), window } });
}
