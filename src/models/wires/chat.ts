import { callsOf, type InputBlock, textOf } from "../../protocol/content.ts";
import type { AssistantMessage, ResultMessage } from "../../protocol/entry.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { ModelRequest } from "../../protocol/model.ts";
import { DONE } from "../frames.ts";
import { effortFor, PLAIN_EFFORTS } from "../quirks.ts";
import { Refusal } from "../refusal.ts";
import type { ReplyBuilder } from "../reply.ts";
import { chatOpening, dataUrl, imagesOf, type Target, type Wire, wireId } from "./wire.ts";

interface CallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: string | JsonObject };
  extra_content?: JsonObject;
}

interface Delta {
  content?: string | { type: string; text?: string; thinking?: { text?: string }[] }[];
  refusal?: string;
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: JsonObject[];
  tool_calls?: CallDelta[];
}

interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string; error?: JsonObject }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
    prompt_cache_hit_tokens?: number;
    cached_tokens?: number;
    /** OpenRouter's bill, in dollars. */
    cost?: number;
  };
  /** llama.cpp. */
  timings?: { cache_n?: number };
  prompt_progress?: { total: number; processed: number };
}

/** How a reply's reasoning came, so that it can go back the same way. */
type ReasoningOrigin = { field?: "reasoning_content" | "reasoning"; details?: JsonObject[] };

const UNSIGNED_CALL = { google: { thought_signature: "skip_thought_signature_validator" } };

function userMessage(blocks: InputBlock[]): JsonObject {
  if (imagesOf(blocks).length === 0) return { role: "user", content: textOf(blocks) };
  const content = blocks.map((block) =>
    block.type === "text" ? block : { type: "image_url", image_url: { url: dataUrl(block) } },
  );
  return { role: "user", content };
}

function assistantMessage({ content }: AssistantMessage, { quirks }: Target): JsonObject {
  const calls = callsOf(content);
  const message: JsonObject = { role: "assistant", content: textOf(content) || (calls.length > 0 ? "" : "(no reply)") };
  if (quirks.reasoningRequired && calls.length > 0) message.reasoning_content = "";
  for (const block of content) {
    if (block.type !== "reasoning") continue;
    const { field, details }: ReasoningOrigin = block.opaque ?? {};
    if (details) message.reasoning_details = details;
    else if (field) message[field] = `${message[field] ?? ""}${block.text}`;
  }
  if (calls.length === 0) return message;
  message.tool_calls = calls.map(({ id, name, input, opaque }, index) => ({
    id: wireId(id, quirks),
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
    extra_content: opaque ?? (quirks.signedCalls && index === 0 ? UNSIGNED_CALL : undefined),
  }));
  return message;
}

/** Stands between a result and user text, for servers that refuse the one straight after the other. */
function bridge({ quirks }: Target): JsonObject[] {
  return quirks.strictRoles ? [{ role: "assistant", content: "Noted." }] : [];
}

/** A tool message holds only text, so images follow in a user message. */
function resultMessages(results: ResultMessage[], target: Target): JsonObject[] {
  const images = results.flatMap(({ content }) => imagesOf(content));
  const messages = results.map(({ callId, content }) => ({
    role: "tool",
    tool_call_id: wireId(callId, target.quirks),
    content: textOf(content) || (imagesOf(content).length > 0 ? "The image follows." : ""),
  }));
  return images.length === 0 ? messages : [...messages, ...bridge(target), userMessage(images)];
}

function reasoningOptions({ think, effort }: ModelRequest, { endpoint, quirks }: Target): JsonObject {
  const level = effortFor(effort, endpoint.local ? PLAIN_EFFORTS : quirks);
  if (!think && quirks.alwaysThinks) return {};
  if (endpoint.vendor === "openrouter") return { reasoning: think ? level && { effort: level } : { enabled: false } };
  if (think) return { reasoning_effort: level };
  if (endpoint.local) return { chat_template_kwargs: { enable_thinking: false } };
  return quirks.reasoningRequired ? { thinking: { type: "disabled" } } : { reasoning_effort: "none" };
}

/** OpenRouter streams each detail in pieces, and wants it back whole. */
function addDetail(details: JsonObject[], piece: JsonObject): void {
  const last = details.at(-1);
  const field = { "reasoning.text": "text", "reasoning.summary": "summary" }[String(piece.type)];
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) return void details.push(piece);
  const filled = Object.fromEntries(Object.entries(piece).filter(([, value]) => value));
  Object.assign(last, filled, { [field]: `${last[field] ?? ""}${piece[field] ?? ""}` });
}

function readDelta(delta: Delta, reply: ReplyBuilder, origin: ReasoningOrigin): void {
  const field = delta.reasoning_content ? "reasoning_content" : delta.reasoning ? "reasoning" : undefined;
  origin.field ??= field;
  for (const piece of delta.reasoning_details ?? []) {
    origin.details ??= [];
    addDetail(origin.details, piece);
  }
  if (field || delta.reasoning_details?.length) reply.reasoning((field && delta[field]) ?? "", origin);

  // Mistral's reasoning models send a list of parts.
  for (const part of Array.isArray(delta.content) ? delta.content : [{ text: delta.content ?? delta.refusal }]) {
    if ("thinking" in part) reply.reasoning(part.thinking?.map(({ text }) => text).join("") ?? "");
    else reply.text(part.text ?? "");
  }
  for (const { index, id, function: called, extra_content } of delta.tool_calls ?? []) {
    reply.call({ slot: index, id, name: called?.name, json: called?.arguments, opaque: extra_content });
  }
}

function readUsage({ usage, timings }: Chunk, reply: ReplyBuilder): void {
  if (!usage?.prompt_tokens) return;
  const { cached_tokens, cache_write_tokens: cacheWrite = 0 } = usage.prompt_tokens_details ?? {};
  const cacheRead = cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? timings?.cache_n ?? 0;
  const input = Math.max(0, usage.prompt_tokens - cacheRead - cacheWrite);
  reply.count({ input, output: usage.completion_tokens ?? 0, cacheRead, cacheWrite, costUsd: usage.cost });
}

/** OpenAI's Chat Completions, as most servers speak it. */
export const wire: Wire = {
  url: ({ endpoint }) => `${endpoint.baseUrl}/chat/completions`,
  framing: "events",

  opening: chatOpening,

  encode(run, target) {
    if (run.side === "assistant") return run.messages.map((message) => assistantMessage(message, target));
    if (run.side === "results") return resultMessages(run.messages, target);
    return [...(run.after === "results" ? bridge(target) : []), ...run.messages.map(userMessage)];
  },

  options(request, target) {
    const { endpoint, quirks, facts, model } = target;
    const newName = endpoint.vendor === "openai" || quirks.omit.includes("max_tokens");
    return {
      stream: true,
      stream_options: { include_usage: true },
      [newName ? "max_completion_tokens" : "max_tokens"]: request.maxOutputTokens,
      ...reasoningOptions(request, target),
      return_progress: facts.software === "llama.cpp" || undefined,
      prompt_cache_key: endpoint.vendor === "openai" ? request.cacheKey : undefined,
      cache_control:
        endpoint.vendor === "openrouter" && model.startsWith("anthropic/") ? { type: "ephemeral" } : undefined,
    };
  },

  reader(reply) {
    const origin: ReasoningOrigin = {};
    return (frame) => {
      if (frame === DONE) return reply.end();
      const chunk: Chunk = frame;
      const { delta, message, finish_reason: reason, error } = chunk.choices?.[0] ?? {};
      if (error || reason === "error") throw new Refusal(JSON.stringify(error ?? { message: "The reply broke off" }));
      if (chunk.prompt_progress) reply.prefill(chunk.prompt_progress.processed, chunk.prompt_progress.total);
      readDelta(delta ?? message ?? {}, reply, origin);
      readUsage(chunk, reply);
      if (reason) reply.stop = reason === "length" ? "length" : "end";
      if (reason === "content_filter") reply.warn("The provider's content filter ended the reply.");
    };
  },
};
