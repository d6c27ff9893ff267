import { clipMiddle } from "../../platform/text.ts";
import { callsOf, textOf, toBlocks } from "../../protocol/content.ts";
import type { Message } from "../../protocol/entry.ts";
import type { Model, ModelRequest, Reply } from "../../protocol/model.ts";
import { Failure } from "../../protocol/problem.ts";
import { attempt, isOverflow } from "../attempt.ts";
import { retryOn } from "../retry.ts";
import type { Turn } from "../turn.ts";
import INSTRUCTION from "./summary-prompt.md" with { type: "text" };

const MAX_SUMMARY_TOKENS = 8000;
const RESULT_BYTES_IN_PARTS = 1500;
const SMALLEST_PART_BYTES = 1000;

/** Has `model` summarize the whole context. Throws if it gives no summary. */
export async function summarize(turn: Turn, model: Model, focus?: string, refused = false): Promise<string> {
  const instruction = focus ? `${INSTRUCTION}\nGive most room to: ${focus}` : INSTRUCTION;
  const window = await model.window();
  const maxOutputTokens = Math.min(MAX_SUMMARY_TOKENS, Math.floor(window / 8));
  const request = { ...turn.agent.request(), maxOutputTokens };

  // Extending the last request lets the server reuse its cache.
  if (!refused && turn.agent.contextTokens() + maxOutputTokens < window) {
    const messages = [...request.messages, userMessage(instruction)];
    const reply = await unlessOverflow(ask(turn, model, { ...request, messages }));
    const usable =
      reply && (textOf(reply.content).trim() || (callsOf(reply.content).length === 0 && reply.stop === "end"));
    if (usable) return summaryOf(reply);
  }
  return summarizeInParts(turn, model, request, instruction);
}

/** Reads the conversation as plain text, a window at a time, carrying the summary forward. */
async function summarizeInParts(turn: Turn, model: Model, whole: ModelRequest, instruction: string): Promise<string> {
  let rest = whole.messages.map(asText).filter(Boolean).join("\n\n");
  let summary = "";
  let shrink = 1;
  while (rest) {
    // Under two characters a token leaves room for the last summary and the next.
    const size = Math.floor(((await model.window()) * 1.8) / shrink);
    const part = rest.slice(0, size).toWellFormed();
    const earlier = summary && `Summary of the earlier part:\n${summary}\n\n`;
    const request = {
      system: "You summarize a coding agent's conversation.",
      tools: [],
      messages: [userMessage(`${earlier}<conversation>\n${part}\n</conversation>\n\n${instruction}`)],
      think: false,
      maxOutputTokens: Math.min(whole.maxOutputTokens ?? MAX_SUMMARY_TOKENS, Math.floor(size / 8)),
    };
    const sent = ask(turn, model, request);
    const reply = await (size > SMALLEST_PART_BYTES ? unlessOverflow(sent) : sent);
    if (reply) {
      summary = summaryOf(reply);
      rest = rest.slice(size);
    } else {
      shrink *= 2;
    }
  }
  return summary;
}

/** Each request is retried by itself, so that a rate limit does not cost the parts that are done. */
function ask(turn: Turn, model: Model, request: ModelRequest): Promise<Reply> {
  return retryOn(turn, model, () => attempt(turn, model, request));
}

function asText(message: Message): string {
  switch (message.kind) {
    case "user":
      return `User: ${textOf(message.content)}`;
    case "reminder":
      // Keyed reminders come through whole anyway, all but the last summary.
      return message.key ? "" : message.text;
    case "result":
      return `Result of ${message.name} (${message.status}): ${clipMiddle(textOf(message.content), RESULT_BYTES_IN_PARTS)}`;
    case "assistant": {
      const calls = callsOf(message.content).map(
        ({ name, input }) => `\nCalled ${name} ${clipMiddle(JSON.stringify(input), RESULT_BYTES_IN_PARTS)}`,
      );
      return `Agent: ${textOf(message.content)}${calls.join("")}`;
    }
  }
}

function userMessage(text: string): Message {
  return { kind: "user", content: toBlocks(text), automatic: true };
}

async function unlessOverflow(reply: Promise<Reply>): Promise<Reply | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (isOverflow(error)) return undefined;
    throw error;
  }
}

function summaryOf(reply: Reply): string {
  const summary = textOf(reply.content).trim();
  if (summary) return summary;
  throw new Failure("Compaction failed: the model wrote no summary. The conversation is unchanged.", {
    fix: "Try /compact again, or pick another /model.",
  });
}
