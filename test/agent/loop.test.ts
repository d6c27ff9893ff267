import { expect, test } from "bun:test";
import { App, call, calls, eventually, stallAfter } from "../support/index.ts";

const bypass = { overrides: { mode: "bypassPermissions" } };

test("runs calls until the model answers", async () => {
  await using app = new App({
    files: { "a.txt": "one\n" },
    script: [call("Read", { file_path: "a.txt" }), "It says one."],
  });
  const result = await (await app.open()).submit("what is in it?");
  expect(result).toMatchObject({ outcome: "completed", text: "It says one.", steps: 2, toolCalls: 1 });
  expect(app.server.last.lastResult).toContain("one");
});

test("read-only calls run together, and their results keep the order of the calls", async () => {
  await using app = new App({
    files: { "a.txt": "A", "b.txt": "B" },
    script: [calls(["Grep", { pattern: "A" }], ["Read", { file_path: "b.txt" }]), "ok"],
  });
  const session = await app.open();
  await session.submit("go");
  const order = session.events.flatMap((event) =>
    event.type === "call-start"
      ? ["start"]
      : event.type === "entry" && event.entry.kind === "result"
        ? [event.entry.name]
        : [],
  );
  expect(order).toEqual(["start", "start", "Grep", "Read"]);
});

test.each(["cd sub", "builtin cd sub && ls"])("a read after `%s` in the same reply starts there", async (command) => {
  await using app = new App({
    files: { "a.txt": "outer", "sub/a.txt": "inner" },
    script: [calls(["Bash", { command }], ["Read", { file_path: "a.txt" }]), "ok"],
  });
  await (await app.open(bypass)).submit("go");
  expect(app.server.last.lastResult).toBe("1\tinner");
});

test("a write after a cd in the same reply is judged where it would land", async () => {
  await using app = new App({
    config: 'mode = "acceptEdits"\n[permissions]\ndeny = ["Edit(/sub/**)"]',
    files: { "sub/keep.txt": "" },
    script: [calls(["Bash", { command: "cd sub" }], ["Write", { file_path: "new.txt", content: "x" }]), "ok"],
  });
  const { denials } = await (await app.open()).submit("go");
  expect([app.exists("sub/new.txt"), app.exists("new.txt")]).toEqual([false, false]);
  expect(denials).toMatchObject([{ name: "Write" }]);
});

test("a read after a write in the same reply sees the write", async () => {
  await using app = new App({
    script: [calls(["Bash", { command: "sleep 0.05; echo new > a.txt" }], ["Read", { file_path: "a.txt" }]), "ok"],
  });
  await (await app.open(bypass)).submit("go");
  expect(app.server.last.lastResult).toContain("new");
});

test("arguments of the wrong type are coerced to the schema's", async () => {
  await using app = new App({
    files: { "a.txt": "1st\n2nd\n3rd\n" },
    script: [
      calls(
        ["Write", { file_path: "b.json", content: { a: 1 } }],
        ["read", { file_path: "a.txt", limit: "2", offset: null }],
      ),
      "ok",
    ],
  });
  await (await app.open(bypass)).submit("go");
  expect(JSON.parse(app.read("b.json"))).toEqual({ a: 1 });
  expect(app.server.last.lastResult).toContain("2nd");
  expect(app.server.last.lastResult).not.toContain("3rd");
});

test("an unknown tool or bad arguments tell the model what to do", async () => {
  await using app = new App({ script: [calls(["Reed", {}], ["Read", {}]), "ok"] });
  await (await app.open()).submit("go");
  const [unknown, invalid] = app.server.last.results;
  expect(unknown.text).toContain("Use Read.");
  expect(invalid.text).toContain("file_path");
});

test("a reply with only reasoning is nudged once, and then fails", async () => {
  await using app = new App({ script: [{ reasoning: "hmm" }, "Here.", { reasoning: "hmm" }, { reasoning: "hmm" }] });
  const session = await app.open();
  expect(await session.submit("one")).toMatchObject({ outcome: "completed", text: "Here." });
  expect(await session.submit("two")).toMatchObject({
    outcome: "failed",
    problem: { message: "The model gave no answer, twice." },
  });
  expect(app.server.requests).toHaveLength(4);
});

test("a reply cut at the output limit is continued, and the answer is whole", async () => {
  await using app = new App({ script: [{ text: "First half, ", truncated: true }, "second half."] });
  const session = await app.open();
  expect((await session.submit("go")).text).toBe("First half, second half.");
  expect(session.notices.join()).toContain("output limit");
});

test("reasoning that goes in circles is redone without thinking", async () => {
  await using app = new App({
    script: [{ reasoning: "Wait, let me check again. ".repeat(2000), chunkChars: 500, end: "stall" }, "Done."],
  });
  expect(await (await app.open()).submit("go")).toMatchObject({ outcome: "completed", text: "Done." });
});

test("the same call with the same result is warned about, and then stopped", async () => {
  await using app = new App({ files: { "a.txt": "x" }, otherwise: call("Read", { file_path: "a.txt" }) });
  const result = await (await app.open()).submit("go");
  expect(result).toMatchObject({ outcome: "failed", toolCalls: 6 });
  expect(app.server.requests.findIndex(({ userText }) => userText.includes("three times"))).toBe(3);
});

test("rerunning a check between different steps is not a loop", async () => {
  const script = Array.from({ length: 8 }, (_, n) => [
    call("Read", { file_path: "a.txt" }),
    call("Read", { file_path: `${n}` }),
  ]).flat();
  await using app = new App({ files: { "a.txt": "x" }, script: [...script, "ok"] });
  expect((await (await app.open()).submit("go")).outcome).toBe("completed");
});

test("max_turns ends the turn", async () => {
  await using app = new App({
    config: "max_turns = 2",
    script: [call("Glob", { pattern: "a" }), call("Glob", { pattern: "b" })],
  });
  expect(await (await app.open()).submit("go")).toMatchObject({ outcome: "step-limit", steps: 2 });
});

test("a message typed mid-turn joins the next step, and one queued for later gets its own turn", async () => {
  const held = Promise.withResolvers();
  await using app = new App({ script: [() => held.promise, "first", "second"] });
  const session = await app.open();
  const first = session.submit("start");
  await app.server.request(0);
  const later = session.submit("afterwards", { delivery: "turn" });
  const joined = session.submit("also this");
  await session.event("queue", ({ queued }) => queued.length === 2);
  held.resolve(call("Glob", { pattern: "*" }));
  expect((await Promise.all([first, joined, later])).map(({ text }) => text)).toEqual(["first", "first", "second"]);
  expect(app.server.requests[1].userText).toContain("also this");
  expect(app.server.requests[1].userText).not.toContain("afterwards");
});

test("an interrupt keeps the partial reply and hands back what was queued", async () => {
  await using app = new App({ script: [stallAfter("Half"), "ok"] });
  const session = await app.open();
  const turn = session.submit("go");
  await session.event("text");
  const queued = session.submit("and this");
  await session.event("queue", (event) => event.queued.length === 1);
  expect(await session.client.send("interrupt")).toMatchObject([{ content: [{ text: "and this" }] }]);
  expect([(await turn).outcome, (await queued).outcome]).toEqual(["interrupted", "withdrawn"]);
  await session.submit("next");
  expect(app.server.last.messages.find(({ role }) => role === "assistant").text).toBe("Half");
});

test("an interrupt mid-call gives every call a result", async () => {
  await using app = new App({
    script: [
      calls(["Bash", { command: "touch started; sleep 60" }], ["Write", { file_path: "no.txt", content: "" }]),
      "ok",
    ],
  });
  const session = await app.open(bypass);
  const turn = session.submit("go");
  await eventually(
    () => app.exists("started"),
    () => "the command",
  );
  await session.client.send("interrupt");
  expect((await turn).outcome).toBe("interrupted");
  expect((await session.submit("next")).outcome).toBe("completed");
  expect(app.server.last.results).toHaveLength(2);
  expect(app.exists("no.txt")).toBe(false);
});

test("a mistyped command is named and handed back, but a path is a prompt", async () => {
  await using app = new App({ script: ["ok"] });
  const session = await app.open();
  expect((await session.submit("/compat")).problem.fix).toBe("Did you mean /compact?");
  expect((await session.event("draft")).text).toBe("/compat");
  expect((await session.submit("/tmp is full")).text).toBe("ok");
});
