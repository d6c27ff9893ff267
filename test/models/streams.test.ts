import { describe, expect, spyOn, test } from "bun:test";
import { callsOf, textOf } from "../../src/protocol/content.ts";
import { call, eventually, fail, ndjson, sse, stallAfter, WIRE_NAMES } from "../support/index.ts";
import { deltas, Rig, TOOLS, user } from "./rig.ts";

const read = (path: string, more: object = {}) => ({
  ...more,
  function: { name: "Read", arguments: JSON.stringify({ file_path: path }) },
});
const BOTH: [string, object][] = [
  ["Read", { file_path: "a" }],
  ["Read", { file_path: "b" }],
];

describe.each(WIRE_NAMES)("on the %s wire", (wire) => {
  test("text, reasoning, calls and usage stream, and the results pair up", async () => {
    const calls = BOTH.map(([name, input]) => ({ name, input: { ...input } }));
    const first = { reasoning: "Hm, é", text: "Let me 👀", calls, chunkChars: 3, usage: { input: 70, output: 9 } };
    await using rig = await Rig.start({ wire, script: [first, "Done"] });
    const reply = await rig.reply();
    expect(reply.content).toMatchObject([
      { type: "reasoning", text: "Hm, é" },
      { type: "text", text: "Let me 👀" },
      ...calls,
    ]);
    expect([rig.streamed("reasoning"), rig.streamed("text")]).toEqual(["Hm, é", "Let me 👀"]);
    expect(reply.usage).toEqual({ input: 70, output: 9, cacheRead: 0, cacheWrite: 0, costUsd: 0 });
    expect(textOf((await rig.reply()).content)).toBe("Done");
    expect(rig.server.last).toMatchObject({ system: "Be brief.", tools: ["Read", "Write"], results: [{}, {}] });
  });

  test("a backlog of pieces is passed on joined, and none is lost to an error behind it", async () => {
    const text = "word ".repeat(1000);
    const script = [
      { ...call("Write", { content: text }), text, chunkChars: 2 },
      { text, chunkChars: 2, error: "Overloaded" },
    ];
    await using rig = await Rig.start({ wire, script });
    await rig.reply();
    const json = rig.events.map((event) => (event.type === "call-delta" ? event.json : "")).join("");
    expect([rig.streamed("text"), JSON.parse(json)]).toEqual([text, { content: text }]);
    expect(rig.events.length).toBeLessThan(2500);
    await rig.failure();
    expect(rig.streamed("text")).toBe(text);
  });

  test("images reach the model from the user and from a tool", async () => {
    await using rig = await Rig.start({ wire, script: [call("Read"), "Seen"] });
    const image = (data: string) => ({ type: "image" as const, mediaType: "image/png", data });
    rig.messages = [{ kind: "user", content: [{ type: "text", text: "Look" }, image("AAAA")] }];
    await rig.reply();
    Object.assign(rig.messages[2] as object, { content: [image("BBBB")] });
    await rig.reply();
    expect(rig.server.last.messages.flatMap(({ images }) => images)).toEqual(["AAAA", "BBBB"]);
  });

  test("a reply that hits the output limit says so", async () => {
    await using rig = await Rig.start({ wire, script: [{ text: "Hal", truncated: true }] });
    expect((await rig.reply()).stop).toBe("length");
  });

  test.each(["close", "cut"] as const)("a stream that ends early (%s) is a cut", async (end) => {
    await using rig = await Rig.start({ wire, script: [{ text: "Half", end }] });
    expect((await rig.failure()).kind).toBe("cut");
  });

  test("an error inside the stream is classified like an HTTP one", async () => {
    await using rig = await Rig.start({ wire, script: [{ text: "Half", error: "It broke" }] });
    expect(await rig.failure()).toMatchObject({ kind: "server", message: expect.stringContaining("It broke") });
  });

  test("a stalled reply times out, and the connection is closed", async () => {
    await using rig = await Rig.start({ wire, script: [stallAfter("Half")], config: "stream_idle_timeout = 0.05" });
    expect((await rig.failure()).kind).toBe("timeout");
    await eventually(
      () => rig.server.last.signal.aborted || undefined,
      () => "the hang-up",
    );
  });

  test("an abort ends the stream with neither a reply nor a failure", async () => {
    await using rig = await Rig.start({ wire, script: [stallAfter("Half")] });
    const controller = new AbortController();
    const types = [];
    const request = { system: "", tools: [], messages: rig.messages, think: true };
    for await (const event of rig.model.stream(request, controller.signal)) {
      types.push(event.type);
      controller.abort();
    }
    expect(types).toEqual(["text"]);
  });

  test("usage is estimated when the server gives none", async () => {
    await using rig = await Rig.start({ wire, script: [{ text: "Hi", usage: null }] });
    const { usage } = await rig.reply();
    expect(usage.estimated).toBe(true);
    expect(Math.min(usage.input, usage.output)).toBeGreaterThan(0);
  });

  test("a request that only warms the cache works with no messages", async () => {
    await using rig = await Rig.start({ wire, script: ["."] });
    await rig.reply({ messages: [], maxOutputTokens: 1 });
    expect(rig.server.last.messages).toHaveLength(1);
  });
});

describe("tool calls", () => {
  test.each([
    ["no index", [read("a", { id: "x" }), read("b", { id: "y" })]],
    ["one index", [read("a", { id: "x", index: 0 }), read("b", { id: "y", index: 0 })]],
    ["one id", [read("a", { id: "x", index: 0 }), read("b", { id: "x", index: 1 })]],
    ["neither id nor index", [read("a"), read("b")]],
    [
      "interleaved pieces",
      [
        { index: 0, id: "x", function: { name: "Read", arguments: '{"file_' } },
        { index: 1, id: "y", function: { name: "Read", arguments: '{"file_path"' } },
        { index: 0, id: null, function: { name: null, arguments: 'path":"a"}' } },
        { index: 1, id: "", function: { name: "Read", arguments: ':"b"}' } },
      ],
    ],
  ])("two calls with %s are both read", async (_, pieces) => {
    await using rig = await Rig.start({ script: [deltas(pieces.map((piece) => ({ tool_calls: [piece] })))] });
    expect(await rig.calls()).toEqual(BOTH);
  });

  test.each([undefined, "call_0", "call_that_is_long_but_always_the_same"])("the id %p is made unique", async (id) => {
    await using rig = await Rig.start({ otherwise: deltas([{ tool_calls: [read("a", { id, index: 0 })] }]) });
    await rig.reply();
    await rig.reply();
    await rig.reopen();
    await rig.reply();
    const ids = rig.messages.flatMap((message) => (message.kind === "result" ? message.callId : []));
    expect(new Set(ids).size).toBe(3);
  });

  test("arguments may be an object or empty, and go back as a JSON string", async () => {
    const pieces = [{ file_path: "a" }, ""].map((json, index) => ({
      index,
      function: { name: "Read", arguments: json },
    }));
    await using rig = await Rig.start({ script: [deltas([{ tool_calls: pieces }]), "Done"] });
    expect(await rig.calls()).toEqual([
      ["Read", { file_path: "a" }],
      ["Read", {}],
    ]);
    await rig.reply();
    expect(rig.server.last.body.messages[2].tool_calls).toMatchObject([
      { function: { arguments: '{"file_path":"a"}' } },
      { function: { arguments: "{}" } },
    ]);
  });

  test("the calls decide, not the finish reason", async () => {
    const script = [deltas([{ tool_calls: [read("a")] }], "stop"), deltas([{ content: "Done" }], "tool_calls")];
    await using rig = await Rig.start({ script });
    expect(await rig.calls()).toHaveLength(1);
    expect(await rig.reply()).toMatchObject({ content: [{ type: "text" }], stop: "end" });
  });

  test("Ollama's calls need no id, and are answered by the tool's name", async () => {
    const message = {
      thinking: "Hm",
      content: "",
      tool_calls: [{ function: { name: "Read", arguments: { limit: 1 } } }],
    };
    const raw = ndjson({ message }, { done: true, done_reason: "stop" });
    await using rig = await Rig.start({ wire: "ollama", script: [{ raw }, "Done"] });
    expect(await rig.calls()).toEqual([["Read", { limit: 1 }]]);
    await rig.reply();
    expect(rig.server.last.body.messages.slice(2)).toMatchObject([
      { thinking: "Hm" },
      { role: "tool", tool_name: "Read" },
    ]);
  });

  test("a call that leaks as text is recovered and hidden", async () => {
    const text = 'Sure.\n<tool_call>{"name":"Read","arguments":{"file_path":"a"}}</tool_call>';
    await using rig = await Rig.start({ script: [{ text, chunkChars: 2 }] });
    expect(await rig.calls()).toEqual(BOTH.slice(0, 1));
    expect(rig.streamed("text")).toBe("Sure.\n");
  });

  test("a model that refuses tools gets them as text from then on, with one warning", async () => {
    const refusal = fail(400, "registry.ollama.ai/library/scripted:latest does not support tools");
    const written = '<tool_call>\n{"name":"Read","arguments":{"file_path":"a"}}\n</tool_call>';
    await using rig = await Rig.start({ wire: "ollama", script: [refusal, written, "Done"] });
    expect(await rig.calls()).toEqual(BOTH.slice(0, 1));
    expect(rig.streamed("warning")).toContain("offered to it as text");
    await rig.reply();
    expect(rig.streamed("warning")).toBe("");
    expect(rig.server.last.tools).toEqual([]);
    expect(rig.server.last.system).toContain('{"name":"Read"');
    expect(rig.server.last.messages.slice(1)).toMatchObject([
      { role: "assistant", text: written },
      { role: "user", text: "<tool_response>\ndone\n</tool_response>" },
    ]);
  });

  test("a template that would drop the tools silently is found out beforehand", async () => {
    const routes = { "/props": () => Response.json({ n_ctx: 4096, chat_template_caps: { supports_tools: false } }) };
    await using rig = await Rig.start({ routes, script: ["Hi"] });
    await rig.reply();
    expect(rig.server.last).toMatchObject({ tools: [], system: expect.stringContaining("<tools>") });
  });
});

describe("reading a chat stream", () => {
  test.each([
    ["tags", [{ content: "<thi" }, { content: "nk>a</th" }, { content: "ink>b" }]],
    ["reasoning_content", [{ reasoning_content: "a" }, { content: "b" }]],
    ["reasoning", [{ reasoning: "a", content: null }, { content: "b" }]],
    ["parts", [{ content: [{ type: "thinking", thinking: [{ text: "a" }] }] }, { content: "b" }]],
  ])("reasoning in %s is kept apart", async (_, list) => {
    await using rig = await Rig.start({ script: [deltas(list)] });
    expect((await rig.reply()).content).toMatchObject([
      { type: "reasoning", text: "a" },
      { type: "text", text: "b" },
    ]);
  });

  test("comments, CRLF and a chunk that ends inside a character leave the text whole", async () => {
    const frames = `: OPENROUTER PROCESSING\n\n${deltas([{ content: "a👍b" }]).raw.join("")}`;
    const bytes = Buffer.from(frames.replaceAll("\n", "\r\n"));
    const middle = bytes.indexOf("👍") + 2;
    await using rig = await Rig.start({ script: [{ raw: [bytes.subarray(0, middle), bytes.subarray(middle)] }] });
    expect(textOf((await rig.reply()).content)).toBe("a👍b");
  });

  test("usage is asked for, and read after the finish reason", async () => {
    const usage = { prompt_tokens: 100, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 90 }, cost: 0.5 };
    const raw = sse({ choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }] }, { choices: [], usage });
    await using rig = await Rig.start({ script: [{ raw }] });
    expect((await rig.reply()).usage).toEqual({ input: 10, output: 5, cacheRead: 90, cacheWrite: 0, costUsd: 0.5 });
    expect(rig.server.last.body.stream_options).toEqual({ include_usage: true });
  });

  test("a server that does not stream is understood", async () => {
    const body = {
      choices: [{ message: { content: "Hi", tool_calls: [read("a"), read("b")] }, finish_reason: "stop" }],
    };
    await using rig = await Rig.start({ script: [{ status: 200, body }] });
    expect(await rig.calls()).toEqual(BOTH);
  });

  test("a local server may take any time over the prompt, and its progress is reported", async () => {
    const progress = sse({ choices: [{ delta: { role: "assistant" } }], prompt_progress: { total: 10, processed: 4 } });
    const raw = [...progress, deltas([{ content: "Hi" }]).raw.join("")];
    await using rig = await Rig.start({
      script: [{ raw, delayMs: 120, paceMs: 120 }],
      config: "stream_idle_timeout = 0.04",
    });
    await rig.reply();
    expect(rig.events[0]).toEqual({ type: "prefill", done: 4, total: 10 });
    expect(rig.server.last.body.return_progress).toBe(true);
  });

  test.each([
    ["ollama", "", 1800],
    ["ollama", "stream_idle_timeout = 120", 120],
    ["chat", "", 120],
  ] as const)("on the %s wire with %j, a call may take %d silent seconds", async (wire, config, seconds) => {
    await using rig = await Rig.start({ wire, config, script: [{ text: "Writing it.", chunkChars: 3, paceMs: 20 }] });
    using timers = spyOn(globalThis, "setTimeout");
    await rig.reply({ tools: TOOLS });
    expect(Math.max(...timers.mock.calls.map(([, ms = 0]) => ms))).toBe(seconds * 1000);
  });

  test("half an emoji is neither kept nor sent", async () => {
    const write = { function: { name: "Write", arguments: '{"content":"a\\ud83d"}' } };
    const script = [deltas([{ content: "\ud83d" }, { content: "\udc4d\ud83d" }, { tool_calls: [write] }]), "Done"];
    await using rig = await Rig.start({ script });
    const { content } = await rig.reply();
    expect([textOf(content), callsOf(content)[0]?.input]).toEqual(["👍\ufffd", { content: "a\ufffd" }]);
    await rig.reply();
  });
});

test("requests of one conversation that overlap keep their own bodies", async () => {
  await using rig = await Rig.start({ otherwise: "Hi" });
  const words = ["a".repeat(300_000), "b".repeat(200_000), "c".repeat(100_000)];
  await Promise.all(words.map((text) => rig.send({ messages: [...rig.messages, user(text)] })));
  expect(rig.server.requests.map(({ messages }) => messages[1]?.text).sort()).toEqual(words);
});

test("steps share a connection, though the body ends after the end mark", async () => {
  const ports = new Set<number | undefined>();
  let finish = () => {};
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request, self) {
      ports.add(self.requestIP(request)?.port);
      const start = (stream: ReadableStreamDefaultController) => {
        stream.enqueue(sse({ type: "message_stop" }).join(""));
        finish = () => stream.close();
      };
      return new Response(new ReadableStream({ start }));
    },
  });
  await using rig = await Rig.start({ wire: "messages", config: `base_url = "${server.url}"\nmodel = "haiku"` });
  for (let step = 0; step < 5; step++) {
    await rig.reply();
    finish();
    await Bun.sleep(10);
  }
  expect(ports.size).toBeLessThan(5);
});
