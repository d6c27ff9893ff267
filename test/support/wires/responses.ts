import { type Body, type SeenMessage, sse } from "../script.ts";
import { readArguments, readContent, readRole, type Speech, type Wire } from "./wire.ts";

/** An output item as it opens, the events that fill it, and the item when it is done. */
interface Item {
  opened: { id: string; [key: string]: unknown };
  events: object[];
  done: object;
}

function reasoningItem({ serial, reasoning: text, pieces, body }: Speech): Item {
  const opened = { type: "reasoning", id: `rs_${serial}`, summary: [] };
  const part = { type: "summary_text", text };
  const encrypted = body.include?.includes("reasoning.encrypted_content");
  return {
    opened,
    events: [
      { type: "response.reasoning_summary_part.added", part: { ...part, text: "" } },
      ...pieces(text).map((delta) => ({ type: "response.reasoning_summary_text.delta", delta })),
      { type: "response.reasoning_summary_text.done", text },
      { type: "response.reasoning_summary_part.done", part },
    ].map((event) => ({ ...event, summary_index: 0 })),
    done: { ...opened, summary: [part], encrypted_content: encrypted ? `encrypted-${serial}` : undefined },
  };
}

function textItem({ serial, text, pieces }: Speech): Item {
  const opened = { type: "message", id: `msg_${serial}`, role: "assistant", status: "in_progress", content: [] };
  const part = { type: "output_text", text, annotations: [] };
  return {
    opened,
    events: [
      { type: "response.content_part.added", part: { ...part, text: "" } },
      ...pieces(text).map((delta) => ({ type: "response.output_text.delta", delta })),
      { type: "response.output_text.done", text },
      { type: "response.content_part.done", part },
    ].map((event) => ({ ...event, content_index: 0 })),
    done: { ...opened, status: "completed", content: [part] },
  };
}

function callItem({ id, name, json }: Speech["calls"][number], { pieces }: Speech): Item {
  const opened = { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: "", status: "in_progress" };
  return {
    opened,
    events: [
      ...pieces(json).map((delta) => ({ type: "response.function_call_arguments.delta", delta })),
      { type: "response.function_call_arguments.done", arguments: json },
    ],
    done: { ...opened, arguments: json, status: "completed" },
  };
}

function items(speech: Speech): Item[] {
  return [
    ...(speech.reasoning ? [reasoningItem(speech)] : []),
    ...(speech.text ? [textItem(speech)] : []),
    ...speech.calls.map((one) => callItem(one, speech)),
  ];
}

function envelope({ serial, model }: Speech): object {
  return { id: `resp_${serial}`, object: "response", created_at: 1, model, status: "in_progress", output: [] };
}

function readItems(input: Body[]): SeenMessage[] {
  const messages: SeenMessage[] = [];
  // One reply is several items on this wire.
  const reply = (): SeenMessage => {
    if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", text: "", images: [] });
    return messages.at(-1) as SeenMessage;
  };
  for (const item of input) {
    if (item.type === "function_call") {
      const one = { id: item.call_id, name: item.name, input: readArguments(item.arguments) };
      reply().calls = [...(reply().calls ?? []), one];
    } else if (item.type === "function_call_output") {
      messages.push({ role: "tool", callId: item.call_id, ...readContent(item.output) });
    } else if (item.type === "reasoning") reply().reasoning = readContent(item.summary).text;
    else if (item.role === "assistant") reply().text += readContent(item.content).text;
    else if (item.role) messages.push({ role: readRole(item.role), ...readContent(item.content) });
  }
  return messages;
}

/** OpenAI's Responses API. */
export const responses: Wire = {
  contentType: "text/event-stream",

  read: ({ tools = [], instructions, input }) => ({
    tools: tools.map((tool: Body) => tool.name ?? tool.type),
    messages: readItems([
      ...(instructions ? [{ role: "system", content: instructions }] : []),
      ...(Array.isArray(input) ? input : [{ role: "user", content: input }]),
    ]),
  }),

  frames(speech) {
    const events = [
      { type: "response.created", response: envelope(speech) },
      ...items(speech).flatMap(({ opened, events, done }, output_index) => [
        { type: "response.output_item.added", output_index, item: opened },
        ...events.map((event) => ({ ...event, output_index, item_id: opened.id })),
        { type: "response.output_item.done", output_index, item: done },
      ]),
      { type: speech.truncated ? "response.incomplete" : "response.completed", response: responses.whole(speech) },
    ];
    const frames = events.flatMap((event, sequence_number) => sse({ ...event, sequence_number }));
    const contentEnd = Math.max(1, events.findLastIndex((event) => "delta" in event) + 1);
    return { content: frames.slice(0, contentEnd), closing: frames.slice(contentEnd) };
  },

  whole(speech) {
    const { usage, truncated } = speech;
    return {
      ...envelope(speech),
      status: truncated ? "incomplete" : "completed",
      incomplete_details: truncated ? { reason: "max_output_tokens" } : null,
      output: items(speech).map(({ done }) => done),
      usage: usage && {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: usage.cached },
        output_tokens: usage.output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: usage.input + usage.output,
      },
    };
  },

  streamError: (message) =>
    sse({ type: "response.failed", response: { status: "failed", error: { code: "server_error", message } } }),

  errorBody: (status, message) => ({
    error: { message, type: status >= 500 ? "server_error" : "invalid_request_error", param: null, code: null },
  }),

  overflowBody: () => ({
    error: {
      message: "Your input exceeds the context window of this model. Please adjust your input and try again.",
      type: "invalid_request_error",
      param: "input",
      code: "context_length_exceeded",
    },
  }),
};
