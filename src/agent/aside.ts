import { callsOf, textOf, toBlocks } from "../protocol/content.ts";
import type { Message } from "../protocol/entry.ts";
import { Failure } from "../protocol/problem.ts";
import { attempt, currentModel } from "./attempt.ts";
import type { Turn } from "./turn.ts";

const NO_TOOLS = "No tool runs for this question. Answer from the conversation, and say what you cannot tell.";

/** Asks the model about the conversation without adding to it. The request extends the cached one, even mid-turn. */
export async function askAside(turn: Turn, question: string): Promise<string> {
  const { agent } = turn;
  const request = agent.request();
  const model = currentModel(turn);
  const messages: Message[] = [
    ...agent.context.settled(),
    agent.note(`${question}\n\nAnswer in text, and call no tool.`),
  ];
  let { content } = await attempt(turn, model, { ...request, messages });
  // The tools stay listed for the cache's sake, so a model may reach for one.
  const refusals = callsOf(content).map(
    ({ id, name }): Message => ({
      kind: "result",
      callId: id,
      name,
      label: "",
      category: "other",
      content: toBlocks(NO_TOOLS),
      status: "denied",
      durationMs: 0,
    }),
  );
  if (refusals.length > 0) {
    const reply: Message = { kind: "assistant", content, model: model.spec, stop: "end" };
    ({ content } = await attempt(turn, model, { ...request, messages: [...messages, reply, ...refusals] }));
  }
  const answer = textOf(content).trim();
  if (!answer) throw new Failure("The model gave no answer.", { fix: "Ask again, or pick another /model." });
  return answer;
}
