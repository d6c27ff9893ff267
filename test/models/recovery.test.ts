import { expect, test } from "bun:test";
import { App, call, eventually, fail, ModelServer, WIRE_NAMES } from "../support/index.ts";
import { expectEachToExtendTheLast } from "./rig.ts";

const BYPASS = "--dangerously-skip-permissions";

test.each([true, false])("a call that is cut off is not run, and the model is told (length: %p)", async (truncated) => {
  const cut = { ...call("Write", '{"file_path":"a.txt","content":"ab'), truncated };
  await using app = new App({ script: [cut, "Sorry"] });
  expect((await app.print("Write it", BYPASS)).stdout).toBe("Sorry\n");
  expect(app.exists("a.txt")).toBe(false);
  expect(app.server.last.lastResult).toContain("smaller pieces");
});

test("arguments of the wrong type are coerced to the schema's", async () => {
  const script = [
    call("Write", { file_path: "a.json", content: { a: 1 } }),
    call("Read", { file_path: "a.json", limit: "5" }),
    "Done",
  ];
  await using app = new App({ script });
  await app.print("Write it", BYPASS);
  expect(JSON.parse(app.read("a.json"))).toEqual({ a: 1 });
  expect(app.server.last.lastResult).toContain('"a"');
});

test("a call written as text is run", async () => {
  const script = ["<function=Read>\n<parameter=file_path>\na.txt\n</parameter>\n</function>\n</tool_call>", "Done"];
  await using app = new App({ files: { "a.txt": "inside" }, script, config: 'tool_protocol = "text"' });
  expect((await app.print("Look")).stdout).toBe("Done\n");
  expect(app.server.last.messages.at(-1)?.text).toMatch(/^<tool_response>.*inside/s);
});

test("a reply that is only reasoning is nudged once, and then fails", async () => {
  await using app = new App({ otherwise: { reasoning: "Hm" } });
  expect((await app.print("Hi")).code).toBe(1);
  expect(app.server.requests).toHaveLength(2);
});

test("a retry after an error in the stream repeats no text and no call", async () => {
  const append = { text: "Appending", ...call("Bash", { command: "echo x >> log" }) };
  await using app = new App({ script: [{ ...append, error: "Overloaded" }, append, "Done"] });
  expect((await app.print("Go", BYPASS)).stdout).toBe("Done\n");
  expect(app.read("log")).toBe("x\n");
  expect(app.server.last.messages.filter(({ role }) => role === "assistant")).toHaveLength(1);
});

test.each([
  ["a model's slips", fail(500, "error parsing tool call"), 3],
  ["streams that never finish", { text: "Half", end: "close" as const }, 4],
])("%s are tried a few times, and then fail", async (_, otherwise, tries) => {
  await using app = new App({ otherwise });
  const session = await app.open();
  session.client.subscribe(0, ({ type }) => void (type === "retry" && session.client.send("retryNow")));
  expect((await session.submit("Hi")).outcome).toBe("failed");
  expect(app.server.requests).toHaveLength(tries);
});

const LIMITS = [
  fail(429, "Daily limit", { "retry-after": "86400" }),
  { status: 429, body: { error: { code: "insufficient_quota", message: "Daily limit" } } },
];

test.each(LIMITS)("a long limit stops at once, saying why (%#)", async (limit) => {
  await using app = new App({ script: [limit] });
  expect(await app.print("Hi")).toMatchObject({ code: 1, stderr: expect.stringContaining("Daily limit") });
  expect(app.server.requests).toHaveLength(1);
});

test.each(LIMITS)("a fallback on another server takes over, for one turn (%#)", async (limit) => {
  await using spare = new ModelServer({ wire: "ollama", script: ["Spare"] });
  const config = `fallback_model = "spare/scripted"\n[providers.spare]\nbase_url = "${spare.baseUrl}"`;
  await using app = new App({ script: [limit, "Main"], config });
  const session = await app.open();
  expect([(await session.submit("Hi")).text, (await session.submit("Again")).text]).toEqual(["Spare", "Main"]);
  expect(session.notices.join()).toContain("Using spare/scripted");
});

test("more than three fallbacks are refused", async () => {
  await using app = new App();
  expect((await app.print("Hi", "--fallback-model", "a,b,c,d")).stderr).toContain("at most 3 models");
});

test.each(WIRE_NAMES)("after a kill in the middle of a call, the %s wire gets a result for it", async (wire) => {
  await using app = new App({
    wire,
    script: [call("Bash", { command: "touch started; while [ ! -e stop ]; do sleep 0.02; done" }), "Resumed"],
  });
  const running = app.start(["-p", "Go", BYPASS]);
  void running.end();
  await eventually(
    () => app.exists("started") || undefined,
    () => "the command to start",
  );
  running.kill("SIGKILL");
  await running.end();
  app.write({ stop: "" });
  expect((await app.print("Carry on", "-c")).stdout).toBe("Resumed\n");
  expect(app.server.last.lastResult).toContain("stopped during this call");
});

test.each(WIRE_NAMES)(
  "ten requests on the %s wire extend each other across modes, changes and resumes",
  async (wire) => {
    await using app = new App({ wire, git: true, files: { "a.txt": "x" } });
    for (const [turn, mode] of ["default", "plan", "acceptEdits", "plan", "default"].entries()) {
      app.server.script.push({ reasoning: "Hm", ...call("Read", { file_path: "a.txt" }) }, "Done");
      await app.print("Look", "--mode", mode, ...(turn > 0 ? ["-c"] : []));
      app.write({ [`new-${turn}.txt`]: "changed" });
    }
    expectEachToExtendTheLast(app.server.requests);
    expect(app.server.requests).toHaveLength(10);
  },
);
