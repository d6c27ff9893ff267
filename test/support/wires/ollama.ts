import { type Body, ndjson } from "../script.ts";
import { readArguments, readRole, type Speech, type Wire } from "./wire.ts";

function line({ model }: Speech, message: object): object {
  const created_at = "2026-01-01T00:00:00Z";
  return { model, created_at, message: { role: "assistant", content: "", ...message }, done: false };
}

function lastLine(speech: Speech, message: object): object {
  return {
    ...line(speech, message),
    done: true,
    done_reason: speech.truncated ? "length" : "stop",
    prompt_eval_count: speech.usage?.input,
    eval_count: speech.usage?.output,
  };
}

function toolCalls({ calls }: Speech): object[] {
  return calls.map(({ id, name, json }, index) => ({ id, function: { index, name, arguments: readArguments(json) } }));
}

/** Ollama's own `/api/chat`. */
export const ollama: Wire = {
  contentType: "application/x-ndjson",

  read: (body) => ({
    tools: (body.tools ?? []).map((tool: Body) => tool.function.name),
    messages: (body.messages ?? []).map((message: Body) => ({
      role: readRole(message.role),
      text: message.content ?? "",
      images: message.images ?? [],
      reasoning: message.thinking,
      callId: message.tool_call_id,
      calls: message.tool_calls?.map((one: Body) => ({
        id: one.id,
        name: one.function.name,
        input: one.function.arguments,
      })),
    })),
  }),

  frames: (speech) => ({
    content: [
      ...speech.pieces(speech.reasoning).map((thinking) => ({ thinking })),
      ...speech.pieces(speech.text).map((content) => ({ content })),
      ...toolCalls(speech).map((one) => ({ tool_calls: [one] })),
    ].flatMap((message) => ndjson(line(speech, message))),
    closing: ndjson(lastLine(speech, {})),
  }),

  whole: (speech) => lastLine(speech, { content: speech.text, tool_calls: toolCalls(speech) }),
  streamError: (error) => ndjson({ error }),
  errorBody: (_status, error) => ({ error }),
  overflowBody: () => ({ error: "the input length exceeds the context length" }),
};
