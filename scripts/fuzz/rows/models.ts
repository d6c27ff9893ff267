import assert from "node:assert/strict";
import { coerceFields } from "../../../src/agent/coerce.ts";
import { Broken } from "../../../src/models/failure.ts";
import { readFrames } from "../../../src/models/frames.ts";
import { Refusal } from "../../../src/models/refusal.ts";
import { ReplyBuilder } from "../../../src/models/reply.ts";
import { wire as anthropic } from "../../../src/models/wires/anthropic.ts";
import { wire as chat } from "../../../src/models/wires/chat.ts";
import { wire as ollama } from "../../../src/models/wires/ollama.ts";
import { wire as responses } from "../../../src/models/wires/responses.ts";
import type { Wire } from "../../../src/models/wires/wire.ts";
import { isObject, jsonIn } from "../../../src/protocol/json.ts";
import { mutateJson } from "../mutations.ts";
import { json, jsonLines, type Row } from "../row.ts";

const SCHEMA = {
  type: "object",
  properties: {
    path: { type: "string" },
    limit: { type: "integer" },
    all: { type: "array", items: { type: "object", properties: { on: { type: "boolean" } } } },
  },
};
const TOOLS = [{ name: "Read", description: "", parameters: SCHEMA }];

function replyTo(pieces: string[]): unknown {
  const reply = new ReplyBuilder(TOOLS, new Set());
  for (const piece of pieces) reply.text(piece);
  return reply.finish().flatMap((block) => (block.type === "call" ? [[block.name, block.input]] : []));
}

/** A frame of the wrong shape may fail the request, but nothing of the wrong type may reach the log. */
function wireRow(name: string, wire: Wire, ...frames: unknown[]): Row {
  return {
    name: `${name} frames`,
    seeds: [jsonLines(...frames)],
    mutate: mutateJson,
    refusals: [TypeError, Refusal, Broken],
    check(input) {
      const reply = new ReplyBuilder(TOOLS, new Set());
      input.split("\n").map(jsonIn).filter(isObject).forEach(wire.reader(reply));
      for (const block of reply.finish()) {
        const texts = block.type === "call" ? [block.id, block.name] : [block.text];
        assert(
          texts.every((text) => typeof text === "string"),
          `a ${block.type} block holds what is not text`,
        );
        assert(block.type !== "call" || isObject(block.input), "a call's input is not an object");
      }
      for (const count of Object.values(reply.usage ?? {}))
        assert(count === undefined || (Number.isFinite(count) && count >= 0), "usage holds what is not a count");
    },
  };
}

const delta = (fields: object): object => ({ choices: [{ delta: fields }] });
const CALL = { type: "function_call", id: "i", call_id: "c", name: "Read", arguments: '{"path":"a"}' };

/** What model servers send. */
export const MODEL_ROWS: Row[] = [
  {
    name: "calls in text",
    seeds: [
      '<think>hm</think>Look: `<tool_call>`\n<tool_call>\n{"name":"Read","arguments":{"path":"a"}}\n</tool_call>\n',
      "<tool_call><function=Read>\n<parameter=path>\na\n</parameter>\n</function></tool_call><tool_response>x",
      '```json\n{"name":"Read","arguments":{"limit":"1"}}\n```',
      '{"name":"Read","parameters":{"path":"a"}}',
    ],
    check(input, random) {
      const [whole, pieces] = [replyTo([input]), replyTo(random.split(input))];
      // A tag that is followed by a long gap is given up on while streaming.
      if (input.length < 200) assert(Bun.deepEquals(whole, pieces), "the calls depend on where the stream was cut");
    },
  },
  {
    name: "stream framing",
    seeds: [
      ': hi\r\nevent: a\r\ndata: {"a":"é"}\r\n\r\ndata: {"b":\ndata: 2}\n\ndata: [DONE]\n\n',
      '{"a":1}\n{"b":2}\n',
    ],
    refusals: [Refusal, Broken],
    async check(input, random) {
      const framing = input.startsWith("{") ? "lines" : "events";
      const read = async (pieces: Uint8Array[]): Promise<unknown[]> => {
        const batches = await Array.fromAsync(readFrames(new Response(ReadableStream.from(pieces)), framing));
        return batches.flatMap((batch) => [...batch]);
      };
      const bytes = new TextEncoder().encode(input.trimStart());
      assert(Bun.deepEquals(await read([bytes]), await read(random.split(bytes, 16))), "cuts change the frames");
    },
  },
  wireRow(
    "chat",
    chat,
    delta({ reasoning_content: "hm", content: "hi" }),
    delta({ tool_calls: [{ index: 0, id: "c", function: { name: "Read", arguments: '{"path":"a"}' } }] }),
    {
      choices: [{ finish_reason: "stop" }],
      usage: { prompt_tokens: 5, completion_tokens: 2, prompt_tokens_details: { cached_tokens: 1 }, cost: 0.1 },
    },
  ),
  wireRow(
    "Ollama",
    ollama,
    { message: { thinking: "hm", content: "hi", tool_calls: [{ function: { name: "Read", arguments: { a: 1 } } }] } },
    { done: true, done_reason: "stop", prompt_eval_count: 5, eval_count: 2 },
  ),
  wireRow(
    "Anthropic",
    anthropic,
    { type: "message_start", message: { usage: { input_tokens: 5, cache_read_input_tokens: 1 } } },
    { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "thinking_delta", thinking: "hm" } },
    { type: "content_block_delta", index: 1, delta: { type: "text_delta", text: "hi" } },
    { type: "content_block_start", index: 2, content_block: { type: "tool_use", id: "c", name: "Read", input: {} } },
    { type: "content_block_delta", index: 2, delta: { type: "input_json_delta", partial_json: "{}" } },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 2 } },
  ),
  wireRow(
    "Responses",
    responses,
    { type: "response.reasoning_summary_text.delta", output_index: 0, delta: "hm" },
    { type: "response.output_text.delta", output_index: 1, delta: "hi" },
    { type: "response.output_item.added", output_index: 2, item: { ...CALL, arguments: "" } },
    { type: "response.output_item.done", output_index: 2, item: CALL },
    { type: "response.completed", response: { output: [CALL], usage: { input_tokens: 5, output_tokens: 2 } } },
  ),
  {
    name: "server errors",
    seeds: json(
      { error: { code: 400, message: "maximum context length is 8192 tokens, you requested 9000. Try again in 2s" } },
      { detail: [{ msg: "rate limit" }] },
    ),
    mutate: mutateJson,
    check(input) {
      const { kind, message, retryAfterMs = 0 } = new Refusal(input, 400);
      assert(kind && typeof message === "string" && retryAfterMs >= 0);
    },
  },
  {
    name: "argument coercion",
    seeds: json({ path: 5, limit: "10", all: '[{"on":"True"}]', other: null }),
    mutate: mutateJson,
    check(input) {
      const given = jsonIn(input);
      if (isObject(given)) assert(typeof (coerceFields(given, SCHEMA).path ?? "") === "string");
    },
  },
];
