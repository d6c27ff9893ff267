import type { Agent } from "../../agent/agent.ts";
import { oneLine } from "../../platform/text.ts";
import { textOf } from "../../protocol/content.ts";
import { sideRequests } from "./side.ts";

const ASK =
  "Guess what the user will type next. Reply with only that message, in their voice, in at most twelve words. " +
  "Call no tool. If nothing is likely, reply NONE.";
const MAX_TOKENS = 60;
const LONGEST = 120;

/** Asks beside the conversation, whose cached prefix it shares. A failure only means no suggestion. */
export async function suggest(agent: Agent): Promise<void> {
  const { model } = agent.choice;
  if (!model) return;
  const controller = new AbortController();
  agent.use(sideRequests).suggesting = controller;
  const request = agent.request();
  const messages = [...request.messages, agent.note(ASK)];
  for await (const event of model.stream(
    { ...request, messages, think: false, maxOutputTokens: MAX_TOKENS },
    controller.signal,
  )) {
    if (event.type !== "done" || controller.signal.aborted) continue;
    agent.charge(model.spec, event.reply.usage);
    const text = textOf(event.reply.content)
      .trim()
      .replace(/^["“](.*)["”]$/, "$1");
    const suggestion = oneLine(text, LONGEST);
    // Tab and enter must never run a command that the model chose.
    const usable =
      suggestion === text && event.reply.stop === "end" && !/^($|NONE\b|[!/#&])/.test(text) && !text.includes("@");
    if (usable) agent.runtime.setStatus({ suggestion });
  }
}
