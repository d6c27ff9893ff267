import { describe, expect, mock, test } from "bun:test";
import { Body } from "../../src/models/body.ts";
import { wire as anthropic } from "../../src/models/wires/anthropic.ts";
import { wire as chat } from "../../src/models/wires/chat.ts";
import type { Target } from "../../src/models/wires/wire.ts";
import type { Message } from "../../src/protocol/entry.ts";
import { call, fail, forAll, sse, WIRE_NAMES } from "../support/index.ts";
import { deltas, expectEachToExtendTheLast, Rig, result, TOOLS, user } from "./rig.ts";

const READ = { function: { name: "Read", arguments: "{}" } };
const THOUGHT = { reasoning: "Hm", ...call("Read") };

function earlierCall(id: string): Message[] {
  const content = [{ type: "call" as const, id, name: "Read", input: {} }];
  return [{ kind: "assistant", model: "other/model", stop: "end", content }, result(id)];
}

describe("reasoning on the chat wire", () => {
  test("goes back in the field that it came in, also after a resume", async () => {
    await using rig = await Rig.start({
      script: [deltas([{ reasoning_content: "Hm" }, { tool_calls: [READ] }]), "Done"],
    });
    await rig.reply();
    await rig.reopen();
    await rig.reply();
    expect(rig.server.last.body.messages[2].reasoning_content).toBe("Hm");
  });

  test("is added to other models' calls for a server that demands it", async () => {
    const said = "The `reasoning_content` in the thinking mode must be passed back to the API.";
    await using rig = await Rig.start({ script: [fail(400, said), "Done"] });
    rig.messages.push(...earlierCall("a"));
    await rig.reply();
    expect(rig.server.last.body.messages[2].reasoning_content).toBe("");
  });

  test("is dropped for good for a server that refuses it", async () => {
    const first = deltas([{ reasoning_content: "Hm" }, { tool_calls: [READ] }]);
    await using rig = await Rig.start({
      script: [first, fail(400, "property 'reasoning_content' is unsupported"), first, "Done"],
    });
    for (let step = 0; step < 3; step++) await rig.reply();
    expect(rig.server.requests.map(({ raw }) => raw.includes("reasoning_content"))).toEqual([
      false,
      true,
      false,
      false,
    ]);
  });

  test("OpenRouter's details go back whole", async () => {
    const piece = (more: object) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...more }] });
    const sealed = { type: "reasoning.encrypted", data: "xyz", index: 1 };
    const list = [
      piece({ text: "H" }),
      piece({ text: "m", signature: "s" }),
      { tool_calls: [READ] },
      { reasoning_details: [sealed] },
    ];
    await using rig = await Rig.start({ script: [deltas(list), "Done"] });
    await rig.reply();
    await rig.reply();
    expect(rig.server.last.body.messages[2].reasoning_details).toEqual([
      { type: "reasoning.text", index: 0, text: "Hm", signature: "s" },
      sealed,
    ]);
  });

  test("Gemini's signature is echoed, and another model's call is marked as having none", async () => {
    const extra_content = { google: { thought_signature: "sig" } };
    const signed = deltas([
      {
        tool_calls: [
          { ...READ, id: "a", extra_content },
          { ...READ, id: "b" },
        ],
      },
    ]);
    await using rig = await Rig.start({
      script: [fail(400, "Function call is missing a thought_signature"), signed, "Done"],
    });
    rig.messages.push(...earlierCall("a"));
    await rig.reply();
    await rig.reply();
    const calls = rig.server.last.body.messages.flatMap(
      (message: { tool_calls?: object[] }) => message.tool_calls ?? [],
    );
    expect(calls.map((one: { extra_content?: object }) => one.extra_content)).toEqual([
      { google: { thought_signature: "skip_thought_signature_validator" } },
      extra_content,
      undefined,
    ]);
  });
});

describe("Anthropic's thinking", () => {
  const start = (index: number, content_block: object) => ({ type: "content_block_start", index, content_block });
  const delta = (index: number, delta: object) => ({ type: "content_block_delta", index, delta });
  const raw = sse(
    start(0, { type: "thinking", thinking: "", signature: "" }),
    delta(0, { type: "thinking_delta", thinking: "Hm " }),
    delta(0, { type: "signature_delta", signature: "sig" }),
    start(1, { type: "redacted_thinking", data: "xyz" }),
    start(2, { type: "thinking", thinking: "" }),
    delta(2, { type: "signature_delta", signature: "omitted" }),
    start(3, { type: "tool_use", id: "toolu_0123456789abcdefghij", name: "Read", input: {} }),
    { type: "message_stop" },
  );
  const used = { type: "tool_use", id: "toolu_0123456789abcdefghij", name: "Read", input: {} };

  test("is replayed exactly and in order, but not to another model", async () => {
    await using rig = await Rig.start({ wire: "messages", script: [{ raw }, "Done", "Done"] });
    await rig.reply();
    await rig.reopen();
    await rig.send();
    expect(rig.server.last.body.messages[1].content).toEqual([
      { type: "thinking", thinking: "Hm ", signature: "sig" },
      { type: "redacted_thinking", data: "xyz" },
      { type: "thinking", thinking: "", signature: "omitted" },
      used,
    ]);
    await rig.reopen("anthropic/another");
    await rig.send();
    expect(rig.server.last.body.messages[1].content).toEqual([used]);
  });

  test("is dropped where its signature is refused, and kept from then on", async () => {
    const refusal = fail(400, "messages.1.content.0: Invalid `signature` in `thinking` block");
    await using rig = await Rig.start({ wire: "messages", script: [{ raw }, refusal, THOUGHT, "Done"] });
    for (let step = 0; step < 3; step++) await rig.reply();
    const { messages } = rig.server.last.body;
    expect([messages[1].content, messages[3].content[0].type]).toEqual([[used], "thinking"]);
  });

  test.each([
    [
      "claude-opus-5",
      { think: true, effort: "ultra" },
      { type: "adaptive", display: "summarized" },
      { effort: "high" },
    ],
    ["claude-opus-5", { think: false }, { type: "disabled" }, undefined],
    ["haiku", { think: true, effort: "low" }, { type: "enabled", budget_tokens: 2048 }, undefined],
    ["haiku", { think: true, maxOutputTokens: 1 }, undefined, undefined],
  ] as const)("is asked of %s with %j in the way that it takes", async (model, request, thinking, output) => {
    await using rig = await Rig.start({ wire: "messages", config: `model = "${model}"`, script: ["Hi"] });
    await rig.reply(request);
    expect([rig.server.last.body.thinking, rig.server.last.body.output_config]).toEqual([thinking, output]);
  });

  test("is left unsaid for a model that cannot turn it off", async () => {
    const said = '"thinking.type.disabled" is not supported for this model. Thinking defaults to adaptive mode';
    await using rig = await Rig.start({ wire: "messages", script: [fail(400, said), "Hi", "Hi"] });
    await rig.reply({ think: false });
    await rig.reply();
    expect(rig.server.requests.map(({ body }) => body.thinking?.type)).toEqual(["disabled", undefined, "adaptive"]);
  });
});

test("Anthropic's cache marks are on the tools, the system prompt and the last user turn, and reads are priced", async () => {
  const script = [call("Read"), { text: "Done", usage: { input: 3_000_000, cached: 2_000_000, output: 1_000_000 } }];
  await using rig = await Rig.start({ wire: "messages", config: 'model = "claude-haiku-4-5-20251001"', script });
  await rig.reply();
  expect((await rig.reply()).usage.costUsd).toBeCloseTo(1 + 0.2 + 5);
  const { body, raw } = rig.server.last;
  const marks = [body.tools.at(-1), body.system[0], body.messages.at(-1).content.at(-1)].map(
    (block) => block.cache_control,
  );
  expect(marks).toEqual(Array(3).fill({ type: "ephemeral" }));
  expect(raw.match(/cache_control/g)).toHaveLength(3);
});

test("a hosted model with no known price has no cost, rather than none to pay", async () => {
  await using rig = await Rig.start({ wire: "messages", config: 'model = "claude-unheard-of"', script: ["Hi"] });
  expect((await rig.reply()).usage).not.toHaveProperty("costUsd");
});

test("Responses stores nothing, and gets its encrypted reasoning back without an id", async () => {
  await using rig = await Rig.start({ wire: "responses", script: [THOUGHT, "Done"] });
  await rig.reply();
  await rig.reopen();
  await rig.reply();
  const { body } = rig.server.last;
  expect(body).toMatchObject({ store: false, include: ["reasoning.encrypted_content"] });
  expect(body.input[1]).toEqual({
    type: "reasoning",
    summary: expect.any(Array),
    encrypted_content: expect.any(String),
  });
});

describe("a strict server", () => {
  test("gets ids in its own form", async () => {
    await using anthropicRig = await Rig.start({ wire: "messages", script: ["Done"] });
    anthropicRig.messages.push(...earlierCall("functions.Bash:0"));
    await anthropicRig.reply();
    expect(anthropicRig.server.last.results[0]?.callId).toMatch(/^[\w-]+$/);

    await using rig = await Rig.start({
      script: [fail(400, "Tool call id was x but must be a-z, A-Z, 0-9, with a length of 9."), "Done"],
    });
    rig.messages.push(...earlierCall("functions.Bash:0"));
    await rig.reply();
    expect(rig.server.last.results[0]?.callId).toMatch(/^[a-zA-Z0-9]{9}$/);
  });

  test("gets one system message, and roles that alternate", async () => {
    await using rig = await Rig.start({ script: [fail(400, "Unexpected role 'user' after role 'tool'"), "Done"] });
    rig.messages.push(...earlierCall("a"), { kind: "reminder", text: "Note" }, user("More"));
    await rig.reply();
    expect(
      rig.server.requests.map(({ body }) => body.messages.map(({ role }: { role: string }) => role).join(" ")),
    ).toEqual(["system user assistant tool user user", "system user assistant tool assistant user"]);
  });

  test.each([
    [
      "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
      { max_completion_tokens: 9000 },
    ],
    ["max_tokens is too large: 9000. This model supports at most 4096 completion tokens", { max_tokens: 4096 }],
  ])("that says %p gets a limit that it takes", async (said, fields) => {
    await using rig = await Rig.start({ script: [fail(400, said), "Hi"] });
    await rig.reply({ maxOutputTokens: 9000 });
    expect(rig.server.last.body).toMatchObject(fields);
  });

  test("is not sent the same request twice", async () => {
    await using rig = await Rig.start({ otherwise: fail(400, "Unrecognized request argument: stream_options") });
    expect((await rig.failure()).kind).toBe("rejected");
    expect(rig.server.requests.map(({ body }) => "stream_options" in body)).toEqual([true, false]);
    await rig.failure();
    expect(rig.server.requests[2]?.body).toHaveProperty("stream_options");
  });

  test("gets the nearest effort that it has", async () => {
    const refusal = (value: string) => ({
      status: 400,
      body: {
        error: {
          message: `Unsupported value: '${value}' is not supported with this model.`,
          param: "reasoning.effort",
        },
      },
    });
    await using rig = await Rig.start({ wire: "responses", script: [refusal("none"), "Hi", refusal("max"), "Hi"] });
    await rig.reply({ think: false });
    await rig.reply({ effort: "max" });
    expect(rig.server.requests.map(({ body }) => body.reasoning.effort)).toEqual(["none", "low", "max", "xhigh"]);
  });

  test("without vision gets a note in place of an image, and the user is told", async () => {
    await using rig = await Rig.start({
      script: [fail(500, "image input is not supported - hint: provide the mmproj"), "Hi"],
    });
    await rig.reply({
      messages: [{ kind: "user", content: [{ type: "image", mediaType: "image/png", data: "AAAA" }] }],
    });
    expect(rig.server.last.messages).toMatchObject([
      { images: [], text: expect.stringContaining("image was left out") },
    ]);
    expect(rig.streamed("warning")).toContain("cannot see images");
  });
});

test.each(WIRE_NAMES)(
  "each request on the %s wire extends the last, from the warm-up on and across a resume",
  async (wire) => {
    await using rig = await Rig.start({ wire, otherwise: { ...THOUGHT, text: "Reading" } });
    rig.messages = [{ kind: "reminder", text: "Context" }];
    await rig.send({ maxOutputTokens: 1 });
    for (let step = 0; step < 10; step++) {
      if (step % 3 === 0) rig.messages.push(user(`More ${step}`));
      if (step === 5) await rig.reopen();
      await rig.reply();
    }
    expectEachToExtendTheLast(rig.server.requests);
  },
);

describe("a body that is kept between requests", () => {
  const target = (quirks: object) =>
    ({ model: "m", endpoint: {}, facts: {}, window: 1, quirks: { omit: [], ...quirks } }) as unknown as Target;
  const request = (messages: Message[]) => ({ system: "s", tools: TOOLS, messages, think: true });

  test("equals one written afresh, whatever happens to the history", async () => {
    await forAll(100, (random) => {
      const wire = random.pick([chat, anthropic]);
      const to = target({ strictRoles: random.chance(), textTools: random.chance() });
      const kept = new Body(wire, "p/m");
      const messages: Message[] = [user("Hi")];
      for (let step = 0; step < 20; step++) {
        const at = random.chance(0.7) ? messages.length : random.int(1, messages.length);
        messages.splice(at, random.int(0, 2), ...random.pick([[user(random.text(9))], earlierCall(`c${step}`), []]));
        const written = kept.write(request(messages), to).toString();
        expect(JSON.parse(written)).toEqual(JSON.parse(new Body(wire, "p/m").write(request(messages), to).toString()));
      }
    });
  });

  test("encodes no more at step 500 than at step 5", () => {
    const encode = mock(chat.encode);
    const [body, to, messages] = [new Body({ ...chat, encode }, "p/m"), target({}), [user("Hi")]];
    const counts = Array.from({ length: 500 }, (_, step) => {
      encode.mockClear();
      messages.push(...earlierCall(`c${step}`));
      body.write(request(messages), to);
      return encode.mock.calls.length;
    });
    expect([counts[4], counts[499]]).toEqual([3, 3]);
  });
});
