import { apiBlock } from "../../protocol/api-blocks.ts";
import type { InputBlock, ReplyBlock } from "../../protocol/content.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Effort, ModelRequest } from "../../protocol/model.ts";
import { effortFor } from "../quirks.ts";
import type { ReplyBuilder } from "../reply.ts";
import { type Run, type Target, type Wire, wireId } from "./wire.ts";

interface Counts {
  input_tokens?: number | null;
  output_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
}

interface StreamEvent {
  type?: string;
  index?: number;
  message?: { usage?: Counts };
  content_block?: {
    type: string;
    id?: string;
    name?: string;
    text?: string;
    thinking?: string;
    signature?: string;
    data?: string;
    input?: JsonObject;
  };
  delta?: { text?: string; thinking?: string; signature?: string; partial_json?: string; stop_reason?: string };
  usage?: Counts;
}

const DEFAULT_MAX_TOKENS = 32_000;
const MIN_THINKING_BUDGET = 1024;
const THINKING_BUDGETS: Record<Effort, number> = {
  low: 2048,
  medium: 8192,
  high: 16_000,
  xhigh: 24_000,
  max: 30_000,
  ultra: 16_000,
};
/** Models before 4.6 take a budget for thinking; later ones decide for themselves. */
const TAKES_BUDGET = /claude-3|claude-\w+-4(-[015])?(-\d{8})?$/;

/** Asks the server to cache everything up to the end of the list. */
function marked(blocks: JsonObject[]): JsonObject[] {
  return blocks.map((block, index) =>
    index === blocks.length - 1 ? { ...block, cache_control: { type: "ephemeral" } } : block,
  );
}

/** The API refuses a text block that is blank. */
function inputBlocks(blocks: InputBlock[]): JsonObject[] {
  return blocks.filter((block) => block.type !== "text" || block.text.trim()).map(apiBlock);
}

function replyBlocks(block: ReplyBlock, { quirks }: Target): JsonObject[] {
  if (block.type === "text") return inputBlocks([block]);
  if (block.type === "call")
    return [{ type: "tool_use", id: wireId(block.id, quirks), name: block.name, input: block.input }];
  const { signature, data } = block.opaque ?? {};
  if (data) return [{ type: "redacted_thinking", data }];
  return signature ? [{ type: "thinking", thinking: block.text, signature }] : [];
}

function contentOf(run: Run, target: Target): JsonObject[] {
  if (run.side === "user") return inputBlocks(run.messages.flat());
  if (run.side === "assistant")
    return run.messages.flatMap(({ content }) => content.flatMap((block) => replyBlocks(block, target)));
  return run.messages.map(({ callId, content, status }) => ({
    type: "tool_result",
    tool_use_id: wireId(callId, target.quirks),
    content: inputBlocks(content),
    is_error: status !== "ok" || undefined,
  }));
}

function thinkingOptions({ think, effort }: ModelRequest, { model, quirks }: Target, maxTokens: number): JsonObject {
  if (TAKES_BUDGET.test(model) === Boolean(quirks.otherThinking)) {
    const level = effortFor(effort, quirks);
    const off = quirks.alwaysThinks ? undefined : { type: "disabled" };
    return {
      thinking: think ? { type: "adaptive", display: "summarized" } : off,
      output_config: level && { effort: level },
    };
  }
  const budget = Math.min(THINKING_BUDGETS[effort ?? "medium"], maxTokens - MIN_THINKING_BUDGET);
  return think && budget >= MIN_THINKING_BUDGET ? { thinking: { type: "enabled", budget_tokens: budget } } : {};
}

/** Later counts replace earlier ones. */
function count(counts: Counts | undefined, reply: ReplyBuilder): void {
  if (!counts) return;
  reply.count({
    input: counts.input_tokens || (reply.usage?.input ?? 0),
    output: counts.output_tokens || (reply.usage?.output ?? 0),
    cacheRead: counts.cache_read_input_tokens || (reply.usage?.cacheRead ?? 0),
    cacheWrite: counts.cache_creation_input_tokens || (reply.usage?.cacheWrite ?? 0),
  });
}

/** Anthropic's Messages API. It joins neighbouring messages of one role into a turn. */
export const wire: Wire = {
  url: ({ root }) => `${root}/v1/messages`,
  framing: "events",

  opening(system, tools, { model, endpoint }) {
    const described = tools.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: parameters,
      // Otherwise a file that is being written arrives only once it is whole.
      eager_input_streaming: endpoint.vendor === "anthropic" || undefined,
    }));
    return {
      model,
      tools: tools.length > 0 ? marked(described) : undefined,
      system: system ? marked([{ type: "text", text: system }]) : undefined,
      messages: [],
    };
  },

  encode(run, target) {
    const content = contentOf(run, target);
    if (content.length === 0) return [];
    return run.side === "assistant"
      ? [{ role: "assistant", content }]
      : [{ role: "user", content: run.last ? marked(content) : content }];
  },

  options(request, target) {
    const maxTokens = request.maxOutputTokens ?? target.quirks.maxOutput ?? DEFAULT_MAX_TOKENS;
    return { stream: true, max_tokens: maxTokens, ...thinkingOptions(request, target, maxTokens) };
  },

  reader(reply) {
    let signed: { signature?: string; data?: string } = {};
    return ({ type, index: slot, message, content_block: block, delta, usage }: StreamEvent) => {
      count(message?.usage ?? usage, reply);
      if (block?.type === "tool_use") {
        const json = Object.keys(block.input ?? {}).length > 0 ? block.input : "";
        reply.call({ slot, id: block.id, name: block.name, json });
      } else if (block?.type.endsWith("thinking")) {
        signed = { signature: block.signature, data: block.data };
        reply.reasoning(block.thinking ?? "", signed);
      }
      reply.text(block?.text ?? delta?.text ?? "");
      if (delta?.thinking) reply.reasoning(delta.thinking, signed);
      if (delta?.signature) signed.signature = (signed.signature ?? "") + delta.signature;
      if (delta?.partial_json) reply.call({ slot, json: delta.partial_json });
      if (delta?.stop_reason)
        reply.stop = /^(max_tokens|model_context_window_exceeded)$/.test(delta.stop_reason) ? "length" : "end";
      if (delta?.stop_reason === "refusal") reply.warn("The provider's safety filter ended the reply.");
      if (type === "message_stop") reply.end();
    };
  },
};
