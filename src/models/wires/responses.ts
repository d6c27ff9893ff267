import { callsOf, type InputBlock, textOf } from "../../protocol/content.ts";
import type { AssistantMessage } from "../../protocol/entry.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { ModelRequest } from "../../protocol/model.ts";
import { effortFor } from "../quirks.ts";
import { Refusal } from "../refusal.ts";
import type { ReplyBuilder } from "../reply.ts";
import { dataUrl, imagesOf, type Target, type Wire, wireId } from "./wire.ts";

interface Item {
  type: string;
  call_id?: string;
  name?: string;
  arguments?: string;
  summary?: unknown[];
  content?: { text?: string }[];
  encrypted_content?: string;
}

interface StreamEvent {
  type?: string;
  output_index?: number;
  summary_index?: number;
  delta?: string;
  item?: Item;
  response?: {
    error?: JsonObject;
    incomplete_details?: { reason?: string };
    usage?: {
      input_tokens: number;
      output_tokens: number;
      input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
    };
  };
}

/** The API refuses a smaller limit. */
const MIN_OUTPUT_TOKENS = 16;

function inputParts(blocks: InputBlock[]): JsonObject[] {
  return blocks.map((block) =>
    block.type === "text"
      ? { type: "input_text", text: block.text }
      : { type: "input_image", image_url: dataUrl(block), detail: "auto" },
  );
}

/** Items go back without their ids: with `store: false` the server would look each up and find nothing. */
function replyItems({ content }: AssistantMessage, { quirks, endpoint }: Target): JsonObject[] {
  // OpenAI's models take an unlabelled remark before a call for their final answer, and stop early.
  const label = callsOf(content).length > 0 ? "commentary" : "final_answer";
  const phase = endpoint.vendor === "openai" ? label : undefined;
  return content.flatMap((block): JsonObject[] => {
    if (block.type === "text") {
      return [{ type: "message", role: "assistant", content: [{ type: "output_text", text: block.text }], phase }];
    }
    if (block.type === "call") {
      const { id, name, input } = block;
      return [{ type: "function_call", call_id: wireId(id, quirks), name, arguments: JSON.stringify(input) }];
    }
    // Reasoning that led to nothing is refused.
    return block.opaque?.encrypted_content && block !== content.at(-1) ? [{ type: "reasoning", ...block.opaque }] : [];
  });
}

function reasoningOption({ think, effort }: ModelRequest, { quirks }: Target): JsonObject {
  return think
    ? { effort: effortFor(effort, quirks), summary: "auto" }
    : { effort: quirks.alwaysThinks ? "low" : "none" };
}

function finish({ type, response }: StreamEvent, reply: ReplyBuilder): void {
  if (response?.usage) {
    const { input_tokens, output_tokens: output, input_tokens_details } = response.usage;
    const { cached_tokens: cacheRead = 0, cache_write_tokens: cacheWrite = 0 } = input_tokens_details ?? {};
    reply.count({ input: input_tokens - cacheRead - cacheWrite, output, cacheRead, cacheWrite });
  }
  const filtered = response?.incomplete_details?.reason === "content_filter";
  if (filtered) reply.warn("The provider's content filter ended the reply.");
  reply.end(type === "response.incomplete" && !filtered ? "length" : "end");
}

/** OpenAI's Responses API, with nothing stored on the server. */
export const wire: Wire = {
  url: ({ endpoint }) => `${endpoint.baseUrl}/responses`,
  framing: "events",

  opening: (system, tools, { model }) => ({
    model,
    instructions: system || undefined,
    // Strict schemas, the default here, would make every optional parameter required.
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", ...tool, strict: false })) : undefined,
    input: [],
  }),

  encode(run, target) {
    if (run.side === "user")
      return run.messages.map((blocks) => ({ type: "message", role: "user", content: inputParts(blocks) }));
    if (run.side === "assistant") return run.messages.flatMap((message) => replyItems(message, target));
    return run.messages.map(({ callId, content }) => ({
      type: "function_call_output",
      call_id: wireId(callId, target.quirks),
      output: imagesOf(content).length > 0 ? inputParts(content) : textOf(content),
    }));
  },

  options: (request, target) => ({
    stream: true,
    store: false,
    include: ["reasoning.encrypted_content"],
    reasoning: reasoningOption(request, target),
    max_output_tokens: request.maxOutputTokens && Math.max(request.maxOutputTokens, MIN_OUTPUT_TOKENS),
    prompt_cache_key: request.cacheKey,
  }),

  reader(reply) {
    let reasoning: JsonObject = {};
    /** Items whose content has come in deltas. Some servers send it only when the item is done. */
    const streamed = new Set<number | undefined>();
    return (event: StreamEvent) => {
      const { type, output_index: slot, delta = "", item } = event;
      if (delta) streamed.add(slot);
      switch (type) {
        case "response.output_text.delta":
        case "response.refusal.delta":
          return reply.text(delta);
        case "response.reasoning_summary_part.added":
          return reply.reasoning(event.summary_index ? "\n\n" : "", reasoning);
        case "response.reasoning_summary_text.delta":
        case "response.reasoning_text.delta":
          return reply.reasoning(delta, reasoning);
        case "response.function_call_arguments.delta":
          return reply.call({ slot, json: delta });
        case "response.output_item.added":
          if (item?.type === "function_call") reply.call({ slot, id: item.call_id, name: item.name });
          return;
        case "response.output_item.done":
          if (item?.type === "reasoning") {
            reply.reasoning(
              "",
              Object.assign(reasoning, { summary: item.summary ?? [], encrypted_content: item.encrypted_content }),
            );
            reasoning = {};
          } else if (item && !streamed.has(slot)) {
            if (item.type === "function_call")
              reply.call({ slot, id: item.call_id, name: item.name, json: item.arguments });
            else reply.text(item.content?.map(({ text }) => text).join("") ?? "");
          }
          return;
        case "response.failed":
          throw new Refusal(JSON.stringify(event.response?.error ?? { message: "The response failed" }));
        case "response.completed":
        case "response.incomplete":
          return finish(event, reply);
      }
    };
  },
};
