import { textOf } from "../protocol/content.ts";
import { Failure } from "../protocol/problem.ts";
import { attempt, currentModel } from "./attempt.ts";
import type { Turn } from "./turn.ts";

/** Asks the model about the conversation without adding to it. The request extends the cached one, even mid-turn. */
export async function askAside(turn: Turn, question: string): Promise<string> {
  const { agent } = turn;
  const request = agent.request();
  const messages = [...agent.context.settled(), agent.note(`${question}\n\nAnswer in text, and call no tool.`)];
  const answer = textOf((await attempt(turn, currentModel(turn), { ...request, messages })).content).trim();
  if (!answer) throw new Failure("The model gave no answer.", { fix: "Ask again, or pick another /model." });
  return answer;
}
