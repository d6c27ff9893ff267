import { type Body, sse } from "../script.ts";
import { readArguments, readContent, readRole, type Speech, type Wire } from "./wire.ts";

function envelope({ serial, model }: Speech, object = "chat.completion.chunk"): object {
  return { id: `chatcmpl-${serial}`, object, created: 1, model };
}

function finishReason({ truncated, calls }: Speech): string {
  return truncated ? "length" : calls.length > 0 ? "tool_calls" : "stop";
}

function usageOf({ usage }: Speech): object | null {
  return (
    usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached },
    }
  );
}

/** OpenAI chat completions, as llama.cpp serves them. */
export const chat: Wire = {
  contentType: "text/event-stream",

  read: (body) => ({
    tools: (body.tools ?? []).map((tool: Body) => tool.function.name),
    messages: body.messages.map((message: Body) => ({
      role: readRole(message.role),
      ...readContent(message.content),
      reasoning: message.reasoning_content ?? message.reasoning,
      callId: message.tool_call_id,
      calls: message.tool_calls?.map((one: Body) => ({
        id: one.id,
        name: one.function.name,
        input: readArguments(one.function.arguments),
      })),
    })),
  }),

  frames(speech) {
    const { pieces, body } = speech;
    const chunk = (delta: object, finish_reason: string | null = null): object => ({
      ...envelope(speech),
      choices: [{ index: 0, delta, finish_reason }],
    });
    const usage = body.stream_options?.include_usage && usageOf(speech);
    const deltas = [
      { role: "assistant", content: null },
      ...pieces(speech.reasoning).map((reasoning_content) => ({ reasoning_content })),
      ...pieces(speech.text).map((content) => ({ content })),
      ...speech.calls.flatMap(({ id, name, json }, index) => {
        const [first = "", ...rest] = pieces(json);
        return [
          { tool_calls: [{ index, id, type: "function", function: { name, arguments: first } }] },
          ...rest.map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
        ];
      }),
    ];
    return {
      content: deltas.flatMap((delta) => sse(chunk(delta))),
      closing: sse(
        chunk({}, finishReason(speech)),
        ...(usage ? [{ ...envelope(speech), choices: [], usage }] : []),
        "[DONE]",
      ),
    };
  },

  whole(speech) {
    const calls = speech.calls.map(({ id, name, json }) => ({
      id,
      type: "function",
      function: { name, arguments: json },
    }));
    const message = { role: "assistant", content: speech.text, tool_calls: calls.length > 0 ? calls : undefined };
    return {
      ...envelope(speech, "chat.completion"),
      choices: [{ index: 0, message, finish_reason: finishReason(speech) }],
      usage: usageOf(speech),
    };
  },

  streamError: (message) => sse(chat.errorBody(500, message)),

  errorBody: (code, message) => ({
    error: { code, message, type: code >= 500 ? "server_error" : "invalid_request_error" },
  }),

  overflowBody: (tokens, window) => ({
    error: {
      code: 400,
      message: `request (${tokens} tokens) exceeds the available context size (${window} tokens), try increasing it`,
      type: "exceed_context_size_error",
      n_prompt_tokens: tokens,
      n_ctx: window,
    },
  }),
};
