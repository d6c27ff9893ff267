import { type Body, type SeenMessage, sse } from "../script.ts";
import { readArguments, readContent, readRole, type Speech, type Wire } from "./wire.ts";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

/** Each content block as it opens, the deltas that fill it, and the block when it is done. */
function blocks({
  serial,
  reasoning,
  text,
  calls,
  pieces,
}: Speech): { opened: object; deltas: object[]; done: object }[] {
  const signature = `signature-${serial}`;
  const thinking = {
    opened: { type: "thinking", thinking: "", signature: "" },
    deltas: [
      ...pieces(reasoning).map((piece) => ({ type: "thinking_delta", thinking: piece })),
      { type: "signature_delta", signature },
    ],
    done: { type: "thinking", thinking: reasoning, signature },
  };
  const words = {
    opened: { type: "text", text: "" },
    deltas: pieces(text).map((piece) => ({ type: "text_delta", text: piece })),
    done: { type: "text", text },
  };
  return [
    ...(reasoning ? [thinking] : []),
    ...(text ? [words] : []),
    ...calls.map(({ id, name, json }) => ({
      opened: { type: "tool_use", id, name, input: {} },
      deltas: pieces(json).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      done: { type: "tool_use", id, name, input: readArguments(json) },
    })),
  ];
}

function opening({ serial, model, usage }: Speech, outputTokens: number | undefined): object {
  return {
    id: `msg_${serial}`,
    type: "message",
    role: "assistant",
    model,
    content: [],
    stop_reason: null,
    stop_sequence: null,
    usage: {
      ...(usage && {
        // This wire counts cached tokens apart from the rest.
        input_tokens: usage.input - usage.cached,
        cache_read_input_tokens: usage.cached,
        cache_creation_input_tokens: 0,
        output_tokens: outputTokens,
      }),
    },
  };
}

function stopReason({ truncated, calls }: Speech): string {
  return truncated ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
}

function readMessage({ role, content }: Body): SeenMessage[] {
  const parts: Body[] = Array.isArray(content) ? content : [{ type: "text", text: content }];
  const ofType = (type: string): Body[] => parts.filter((part) => part.type === type);
  const results = ofType("tool_result").map(
    (part): SeenMessage => ({
      role: "tool",
      callId: part.tool_use_id,
      isError: part.is_error,
      ...readContent(part.content),
    }),
  );
  if (results.length > 0 && results.length === parts.length) return results;
  const calls = ofType("tool_use").map(({ id, name, input }) => ({ id, name, input }));
  const rest: SeenMessage = {
    role: readRole(role),
    ...readContent(parts),
    reasoning: ofType("thinking")[0]?.thinking,
    calls: calls.length > 0 ? calls : undefined,
  };
  return parts[0]?.type === "tool_result" ? [...results, rest] : [rest, ...results];
}

/** Anthropic's Messages API. */
export const messages: Wire = {
  contentType: "text/event-stream",

  read: (body) => ({
    tools: (body.tools ?? []).map((tool: Body) => tool.name),
    messages: [...(body.system ? [{ role: "system", content: body.system }] : []), ...body.messages].flatMap(
      readMessage,
    ),
  }),

  frames(speech) {
    const events = [
      { type: "message_start", message: opening(speech, 1) },
      { type: "ping" },
      ...blocks(speech).flatMap(({ opened, deltas }, index) => [
        { type: "content_block_start", index, content_block: opened },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
    ];
    const lastStop = events.at(-1)?.type === "content_block_stop" ? events.splice(-1) : [];
    const delta = { stop_reason: stopReason(speech), stop_sequence: null };
    return {
      content: events.flatMap((event) => sse(event)),
      closing: sse(
        ...lastStop,
        { type: "message_delta", delta, usage: { output_tokens: speech.usage?.output } },
        { type: "message_stop" },
      ),
    };
  },

  whole: (speech) => ({
    ...opening(speech, speech.usage?.output),
    content: blocks(speech).map(({ done }) => done),
    stop_reason: stopReason(speech),
  }),

  streamError: (message) => sse(messages.errorBody(529, message)),
  errorBody: (status, message) => ({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }),
  overflowBody: (tokens, window) => messages.errorBody(400, `prompt is too long: ${tokens} tokens > ${window} maximum`),
};
