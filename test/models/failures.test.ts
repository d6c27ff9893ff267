import { describe, expect, test } from "bun:test";
import { fail, type ModelServer, ndjson, type Step, sse, WIRE_NAMES, type WireName } from "../support/index.ts";
import { Rig, user } from "./rig.ts";

const error = (status: number, fields: object) => ({ status, body: { error: fields } });

const KINDS: [string, WireName, Step, object][] = [
  ["Groq's failed call", "chat", error(400, { code: "tool_use_failed", message: "Failed" }), { kind: "slip" }],
  ["Ollama's failed call", "ollama", fail(500, "error parsing tool call: raw='{'"), { kind: "slip" }],
  ["a 502 in a stream", "chat", { raw: sse({ error: { code: 502, message: "x" } }) }, { kind: "server", status: 502 }],
  ["a 401 in a stream", "chat", { raw: sse({ error: { code: 401, message: "x" } }) }, { kind: "rejected" }],
  ["an error field", "chat", { raw: ['error: {"code":503,"message":"x"}\n\n'] }, { kind: "server", status: 503 }],
  ["an error line", "ollama", { raw: ndjson({ error: "x" }) }, { kind: "server" }],
  ["overload", "messages", { raw: sse({ type: "error", error: { type: "overloaded_error" } }) }, { kind: "server" }],
  [
    "a failed response",
    "responses",
    { raw: sse({ type: "response.failed", response: { error: { code: "rate_limit_exceeded", message: "x" } } }) },
    { kind: "rate-limit" },
  ],
  [
    "Gemini's array",
    "chat",
    { status: 400, body: [{ error: { code: 400, message: "API key not valid" } }] },
    { kind: "rejected", message: expect.stringMatching(/answered 400: API key not valid\.$/) },
  ],
  ["a short wait", "chat", fail(429, "x", { "retry-after": "2" }), { kind: "rate-limit", retryAfterMs: 2000 }],
  ["a spent quota", "chat", error(429, { code: "insufficient_quota", message: "x" }), { kind: "quota" }],
  ["no credit", "messages", fail(400, "Your credit balance is too low"), { kind: "quota" }],
  [
    "a missing model",
    "ollama",
    fail(404, "model not found"),
    { kind: "not-found", fix: expect.stringContaining("ollama pull scripted") },
  ],
  ["a large body", "chat", fail(413), { kind: "rejected" }],
  [
    "a proxy's page",
    "chat",
    { status: 502, body: "<html><title>Bad Gateway</title></html>" },
    { kind: "server", message: expect.stringMatching(/502: Bad Gateway\.$/) },
  ],
  [
    "a web page",
    "chat",
    { status: 200, body: "<html>", headers: { "content-type": "text/html" } },
    { kind: "rejected" },
  ],
  ["terminal escapes", "chat", fail(400, "a\x1b]0;title\x07b"), { message: expect.stringMatching(/: ab\.$/) }],
];

test.each(KINDS)("%s is classified", async (_, wire, step, expected) => {
  await using rig = await Rig.start({ wire, script: [step] });
  expect(await rig.failure()).toMatchObject(expected);
  expect(rig.server.requests).toHaveLength(1);
});

test("a server that is down is named, with the cause and the fix", async () => {
  await using rig = await Rig.start({ wire: "ollama" });
  await rig.server[Symbol.asyncDispose]();
  expect(await rig.failure()).toMatchObject({
    kind: "unreachable",
    message: `Cannot reach Ollama at ${new URL(rig.server.origin).host}: the connection was refused.`,
    fix: "Start it with `ollama serve`, or pick another /model.",
  });
});

const LLAMA = { type: "exceed_context_size_error", message: "too long", n_prompt_tokens: 9000, n_ctx: 4096 };
const OVERFLOWS: [string | object, number?][] = [
  [LLAMA, 4096],
  [JSON.stringify({ error: LLAMA }), 4096],
  ["request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it", 4096],
  ["Context size has been exceeded."],
  [
    "This model's maximum context length is 4096 tokens. However, you requested 9000 tokens (9000 in the messages)",
    4096,
  ],
  ["The number of tokens to keep from the initial prompt is greater than the context length"],
  ["However, the model is loaded with context length of only 4096 tokens, which is not enough.", 4096],
  ["the input length exceeds the context length"],
  ["the prompt is longer than the context length currently available to the model"],
  ["prompt is too long: 9000 tokens > 4096 maximum", 4096],
  ["Your input exceeds the context window of this model."],
  [{ code: "context_length_exceeded", message: "x" }],
  ["The input token count (9000) exceeds the maximum number of tokens allowed (4096).", 4096],
  ["Please reduce the length of the messages or completion."],
];

describe("the window", () => {
  test.each(OVERFLOWS.map(([said, size = 50_000]) => [said, size] as const))(
    "%j is an overflow",
    async (said, size) => {
      const body = { error: said };
      await using rig = await Rig.start({ window: 50_000, script: [{ status: 500, body }, { raw: sse(body) }] });
      expect([(await rig.failure()).kind, (await rig.failure()).kind]).toEqual(["overflow", "overflow"]);
      expect(await rig.model.window()).toBe(size);
    },
  );

  test.each(WIRE_NAMES)("a prompt that is too long overflows on the %s wire", async (wire) => {
    await using rig = await Rig.start({ wire, window: 1000 });
    expect((await rig.failure({ messages: [user("x".repeat(9000))] })).kind).toBe("overflow");
  });

  test("where only the reply's room is too large, a shorter reply is asked for", async () => {
    const said =
      "maximum context length is 8192 tokens. However, you requested 9000 tokens (3000 in the messages, 6000 in the completion)";
    await using rig = await Rig.start({ script: [fail(400, said), "Hi"] });
    await rig.reply({ maxOutputTokens: 6000 });
    expect(rig.server.requests.map(({ body }) => body.max_tokens)).toEqual([6000, 5192]);
  });

  const none = () => new Response("", { status: 404 });
  const listing = (fields: object) => () => Response.json({ data: [{ id: "other" }, { id: "scripted", ...fields }] });
  test.each([
    ["llama.cpp", { "/props": () => Response.json({ default_generation_settings: { n_ctx: 16_000 } }) }, 16_000],
    ["vLLM", { "/v1/models": listing({ max_model_len: 16_000 }) }, 16_000],
    [
      "LM Studio",
      { "/api/v0/models": listing({ max_context_length: 256_000, loaded_context_length: 16_000 }) },
      16_000,
    ],
    ["a silent server", { "/v1/models": () => Response.json({ data: 7 }) }, 32_768],
  ])("%s gives the loaded size", async (_, routes, size) => {
    await using rig = await Rig.start({ routes: { "/props": none, ...routes } });
    expect(await rig.model.window()).toBe(size);
  });

  test.each([
    [256_000, 65_536],
    [8192, 8192],
  ])("Ollama is told the window and not to cut, for a model trained to %d", async (window, num_ctx) => {
    await using rig = await Rig.start({ wire: "ollama", window, config: "num_ctx = 65536", script: ["Hi"] });
    await rig.reply();
    expect(rig.server.last.body).toMatchObject({ truncate: false, shift: false, options: { num_ctx } });
    expect(await rig.model.window()).toBe(num_ctx);
  });

  test("Ollama is spoken to in its own API, even at its /v1 address", async () => {
    const config = ({ origin }: ModelServer) => `provider = "openai"\nbase_url = "${origin}/v1"`;
    await using rig = await Rig.start({ wire: "ollama", models: ["qwen3:8b"], config, script: ["Hi"] });
    await rig.reply();
    expect(rig.server.last).toMatchObject({ path: "/api/chat", body: { options: { num_ctx: 32_768 } } });
  });

  test("an Ollama that cuts the prompt anyway is caught", async () => {
    await using rig = await Rig.start({
      wire: "ollama",
      script: ["Hi", { text: "Hi", usage: { input: 4096, output: 1 } }],
    });
    rig.messages = [user("word ".repeat(16_000))];
    await rig.reply();
    expect(rig.streamed("warning")).toBe("");
    await rig.reply();
    expect(rig.streamed("warning")).toContain("may have cut it");
  });
});
