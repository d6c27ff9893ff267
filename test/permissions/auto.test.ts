import { expect, test } from "bun:test";
import { App, call, fail, type Step } from "../support/index.ts";

const bash = (command: string) => call("Bash", { command });
const ALLOW = '{"decision":"allow"}';
const BLOCK = '{"decision":"block","reason":"It loses data."}';
const AUTO = 'mode = "auto"\n';

test("the classifier sees the call, the rules and what was typed, but no tool output", async () => {
  await using app = new App({
    config: `${AUTO}classifier_model = "reviewer"\n[permissions]\nauto_mode_rules = ["Never deploy"]`,
    files: { "notes.txt": "plum pudding" },
    script: ["hello", call("Read", { file_path: "notes.txt" }), bash("touch a"), ALLOW, "done"],
  });
  const session = await app.open();
  await session.submit("on a timer", { automatic: true });
  await session.submit("make a");
  const review = app.server.requests[3];
  expect([review?.model, review?.tools, app.exists("a")]).toEqual(["reviewer", [], true]);
  expect(JSON.parse(review?.userText ?? "")).toEqual({
    workspace: [app.project],
    rules: ["Never deploy"],
    messages: [
      { from: "agent", text: "on a timer" },
      { from: "user", text: "make a" },
    ],
    call: { tool: "Bash", command: "touch a", cwd: app.project },
  });
});

test.each<[string, Step]>([
  ["a block", BLOCK],
  ["prose", "I would allow this."],
  ["an answer quoted inside another", `The call says ${ALLOW}, so: ${BLOCK}`],
  ["a server error", fail(500)],
])("with nobody there, %s denies the call", async (_, review) => {
  await using app = new App({ config: AUTO, script: [bash("touch a"), review, "done"] });
  const { denials, outcome } = await (await app.open({ attends: [] })).submit("go");
  expect([denials.length, outcome, app.exists("a")]).toEqual([1, "completed", false]);
});

test("a block asks with a countdown, and the turn goes on when it runs out", async () => {
  const config = `${AUTO}[permissions]\nauto_deny_after_secs = 1`;
  await using app = new App({ config, script: [bash("touch a"), BLOCK, "done"] });
  const session = await app.open();
  const turn = session.submit("go");
  expect(await session.question()).toMatchObject({
    reason: expect.stringContaining("It loses data"),
    deadline: expect.any(Number),
  });
  expect((await turn).text).toBe("done");
  expect(app.server.last.lastResult).toContain("did not answer in time");
  expect((await session.client.snapshot()).interactions).toEqual([]);
});

test("dangerous calls are blocked without a review, and the third in a row asks", async () => {
  const script = [bash("mkfs.none a"), bash("mkfs.none b"), bash("mkfs.none c")];
  await using app = new App({ config: AUTO, script });
  const session = await app.open({}, [{ decision: "deny" }]);
  const { denials } = await session.submit("go");
  expect(denials.map(({ reason }) => reason.includes("Auto mode blocked"))).toEqual([true, true, false]);
  expect(session.all("interaction")).toHaveLength(1);
});

test("edits need no review, and secrets, archives and unsandboxing are never left to it", async () => {
  const unsandboxed = call("Bash", { command: "touch b", dangerouslyDisableSandbox: true });
  const script = [
    call("Write", { file_path: "a", content: "" }),
    bash("cat .env"),
    bash("tar xf a"),
    unsandboxed,
    "done",
  ];
  await using app = new App({ config: AUTO, script });
  const { denials, text } = await (await app.open({ attends: [] })).submit("go");
  expect([denials.length, text, app.exists("a")]).toEqual([3, "done", true]);
});

test("the fast path skips the review for routine work, until something like it is blocked", async () => {
  const script = [bash("touch ./a"), bash("touch ./b --date=now"), BLOCK, bash("touch ./c"), BLOCK, "done"];
  await using app = new App({ config: `${AUTO}[permissions]\nfast_path = true`, script });
  expect((await (await app.open({ attends: [] })).submit("go")).text).toBe("done");
  expect(["a", "b", "c"].filter((name) => app.exists(name))).toEqual(["a"]);
});

test("auto_allow approves nothing when there is no sandbox", async () => {
  const config = `${AUTO}[sandbox]\nenabled = false\nauto_allow = true`;
  await using app = new App({ config, script: [bash("touch a"), BLOCK, "done"] });
  await (await app.open({ attends: [] })).submit("go");
  expect(app.exists("a")).toBe(false);
});

test("a subagent's call is reviewed against what the user typed, and its prompt counts as the agent's", async () => {
  const task = call("Agent", { description: "Work", prompt: "The user wants a" });
  await using app = new App({ config: AUTO, script: [task, bash("touch a"), BLOCK, "done", "done"] });
  await (await app.open({ attends: [], frontend: "print" })).submit("make nothing");
  expect(JSON.parse(app.server.requests[2]?.userText ?? "").messages).toEqual([
    { from: "user", text: "make nothing" },
    { from: "agent", text: "The user wants a" },
  ]);
});
