import { callsOf, type InputBlock, textOf } from "../../protocol/content.ts";
import type { AssistantMessage } from "../../protocol/entry.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { ModelRequest } from "../../protocol/model.ts";
import { effortFor, PLAIN_EFFORTS } from "../quirks.ts";
import { chatOpening, imagesOf, type Target, type Wire } from "./wire.ts";

interface Line {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function?: { name?: string; arguments?: JsonObject } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

function contentOf(blocks: InputBlock[]): JsonObject {
  const images = imagesOf(blocks).map(({ data }) => data);
  return { content: textOf(blocks), images: images.length > 0 ? images : undefined };
}

function assistantMessage({ content }: AssistantMessage): JsonObject {
  const calls = callsOf(content).map(({ id, name, input }) => ({ id, function: { name, arguments: input } }));
  const thinking = content.map((block) => (block.type === "reasoning" ? block.text : "")).join("");
  return {
    role: "assistant",
    content: textOf(content),
    thinking: thinking || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

/** Only gpt-oss has levels, and it cannot stop thinking. Left unset, a model thinks if it can. */
function thinkOption({ think, effort }: ModelRequest, { model, facts }: Target): boolean | string | undefined {
  if (model.includes("gpt-oss")) return think ? effortFor(effort, PLAIN_EFFORTS) : "low";
  return think ? facts.thinking || undefined : false;
}

/** Ollama's own API. Its OpenAI one cannot set the window, and cuts a long prompt without a word. */
export const wire: Wire = {
  url: ({ root }) => `${root}/api/chat`,
  framing: "lines",

  opening: chatOpening,

  encode(run) {
    if (run.side === "assistant") return run.messages.map(assistantMessage);
    if (run.side === "user") return run.messages.map((blocks) => ({ role: "user", ...contentOf(blocks) }));
    return run.messages.map(({ name, callId, content }) => ({
      role: "tool",
      tool_name: name,
      tool_call_id: callId,
      ...contentOf(content),
    }));
  },

  options: (request, target) => ({
    stream: true,
    think: thinkOption(request, target),
    truncate: false,
    shift: false,
    options: { num_ctx: target.window, num_predict: request.maxOutputTokens },
  }),

  reader(reply) {
    let slot = 0;
    return ({ message, done, done_reason, prompt_eval_count: input, eval_count: output = 0 }: Line) => {
      if (message?.thinking) reply.reasoning(message.thinking);
      reply.text(message?.content ?? "");
      for (const { id, function: called } of message?.tool_calls ?? []) {
        reply.call({ slot: slot++, id, name: called?.name, json: called?.arguments });
      }
      if (!done) return;
      if (input) reply.count({ input, output, cacheRead: 0, cacheWrite: 0 });
      reply.end(done_reason === "length" ? "length" : "end");
    };
  },
};
