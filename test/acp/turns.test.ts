import { expect, test } from "bun:test";
import { join } from "node:path";
import { App, call, eventually, fail, stallAfter } from "../support/index.ts";
import { pngOf } from "../tools/samples.ts";
import { openEditor, refusal } from "./editor.ts";

const BYPASS = { flags: ["--mode", "bypassPermissions"] };
const hook = (event, command) => ({
  ".claude/settings.json": JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } }),
});

test("a task streams its thoughts, text, plan and calls, and an edit waits for approval", async () => {
  const todos = [{ content: "Fix it", status: "in_progress" }];
  await using app = new App({
    files: { "a.txt": "1\n2\n3\n4\nold\n" },
    script: [
      { reasoning: "Let me see.", text: "Looking.", chunkChars: 3, ...call("Read", { file_path: "a.txt" }) },
      call("TodoWrite", { todos }),
      call("Edit", { file_path: "a.txt", old_string: "old", new_string: "new" }),
      { text: "Fixed.", usage: { input: 5000, output: 10 } },
    ],
  });
  const editor = await openEditor(app);
  let before = "";
  editor.choices.push(async () => {
    before = app.read("a.txt");
    return { outcome: { outcome: "selected", optionId: editor.asked[0].options[0].optionId } };
  });
  expect(await editor.prompt("Fix a.txt")).toBe("end_turn");

  const path = app.path("a.txt");
  const diff = { type: "diff", path, oldText: "3\n4\nold\n", newText: "3\n4\nnew\n" };
  expect([before, app.read("a.txt")]).toEqual(["1\n2\n3\n4\nold\n", "1\n2\n3\n4\nnew\n"]);
  expect(editor.asked[0].toolCall.content[0]).toEqual(diff);
  expect(editor.asked[0].options.map(({ kind }) => kind)).toEqual(["allow_once", "allow_always", "reject_once"]);
  expect(editor.calls()).toMatchObject([
    { title: "Read a.txt", kind: "read", status: "completed", locations: [{ path }] },
    { title: "Edit a.txt", kind: "edit", status: "completed", locations: [{ path, line: 5 }], content: [diff] },
  ]);
  expect([editor.said("agent_thought_chunk"), editor.said()]).toEqual(["Let me see.", "Looking.Fixed."]);
  expect(editor.updates("agent_message_chunk")).toHaveLength(4);
  expect(editor.updates("plan").at(-1).entries).toEqual([{ ...todos[0], priority: "medium" }]);
  expect(editor.updates("usage_update").at(-1)).toMatchObject({ used: 5010, size: 1_000_000 });
  expect(editor.updates("session_info_update")).toMatchObject([{ title: "Fix a.txt" }]);
});

test("always allowing a command is remembered, and a no ends the turn", async () => {
  const touch = call("Bash", { command: "touch made" });
  await using app = new App({ script: [touch, touch, call("Write", { file_path: "b.txt", content: "b\n" })] });
  const editor = await openEditor(app);
  editor.choices.push("allow_always", "reject_once");
  expect(await editor.prompt("Go")).toBe("end_turn");
  expect(editor.asked.map(({ toolCall }) => toolCall.title)).toEqual(["touch made", "Write b.txt"]);
  expect(editor.asked[1].toolCall.content[0]).toMatchObject({ oldText: null, newText: "b\n" });
  expect(editor.calls().map(({ status }) => status)).toEqual(["completed", "completed", "failed"]);
  expect([app.exists("made"), app.exists("b.txt")]).toEqual([true, false]);
});

test("a cancel stops a reply, a running command or an approval, and the session goes on", async () => {
  await using app = new App({
    script: [
      stallAfter("Half"),
      call("Bash", { command: "echo $((6*7))th; sleep 60" }),
      call("Write", { file_path: "b.txt", content: "b" }),
      call("Write", { file_path: "b.txt", content: "b" }),
      "Still here.",
    ],
  });
  const editor = await openEditor(app, { flags: ["--allowedTools", "Bash"] });
  for (const sign of ["Half", "42th"]) {
    const turn = editor.prompt("Go");
    await editor.sees(sign);
    await editor.cancel();
    expect(await turn).toBe("cancelled");
  }
  // One editor answers as the protocol says, and one says yes too late.
  let withdrawn = false;
  editor.choices.push(
    async () => editor.cancel().then(() => ({ outcome: { outcome: "cancelled" } })),
    async (signal) => {
      await editor.cancel();
      withdrawn = await eventually(() => signal.aborted);
      return { outcome: { outcome: "selected", optionId: "0" } };
    },
  );
  expect([await editor.prompt("Write"), await editor.prompt("Write")]).toEqual(["cancelled", "cancelled"]);
  await eventually(() => withdrawn);
  expect(await editor.prompt("Hello?")).toBe("end_turn");
  expect(editor.calls().map(({ status }) => status)).toEqual(["failed", "failed", "failed"]);
  expect(app.exists("b.txt")).toBe(false);
});

test("an answer that was not offered approves nothing", async () => {
  await using app = new App({ script: [call("Write", { file_path: "b.txt", content: "b" })] });
  const editor = await openEditor(app);
  editor.choices.push(async () => ({ outcome: { outcome: "selected", optionId: "" } }));
  expect(await editor.prompt("Go")).toBe("cancelled");
  expect(editor.said()).toContain("was not offered");
  expect(app.exists("b.txt")).toBe(false);
});

test("a command's output and the files that it changed are shown, and so are a subagent's calls", async () => {
  await using app = new App({
    git: true,
    files: { "a.txt": "old\n" },
    script: [
      call("Bash", { command: "echo new > a.txt; printf '```\\n'" }),
      call("Agent", { description: "Look", prompt: "Look around", run_in_background: false }),
      { text: "Muttering.", ...call("Glob", { pattern: "*.txt" }) },
      "One file.",
      "Done.",
    ],
  });
  const editor = await openEditor(app, BYPASS);
  await editor.prompt("Go");
  await editor.sees('"oldText":"old\\n"');
  const [bash, agent, glob] = editor.calls();
  expect(bash).toMatchObject({
    kind: "execute",
    content: [{ content: { text: "````\n```\n````" } }, { path: app.path("a.txt"), newText: "new\n" }],
  });
  expect(JSON.stringify(agent.content)).toContain("One file.");
  expect(glob).toMatchObject({ kind: "search", status: "completed" });
  expect(editor.said()).toBe("Done.");
});

test("each way for a turn to end has its stop reason", async () => {
  await using app = new App({
    homeFiles: hook("UserPromptSubmit", "if grep -q forbidden; then echo Not that >&2; exit 2; fi"),
    script: [...Array(4).fill({ text: "More", truncated: true }), fail(400, "Bad idea"), fail(401, "Bad key")],
    otherwise: call("LS", { path: "." }),
  });
  const editor = await openEditor(app, { flags: ["--max-turns", "5"] });
  expect(await editor.prompt("Write a lot")).toBe("max_tokens");
  expect(await refusal(editor.prompt("Go"))).toEqual({ code: -32603, message: expect.stringContaining("Bad idea") });
  expect(await refusal(editor.prompt("Go"))).toMatchObject({ code: -32000 });
  expect(await editor.prompt("Something forbidden")).toBe("refusal");
  expect(editor.said()).toContain("Not that");
  expect(await editor.prompt("Look")).toBe("max_turn_requests");
});

test("a prompt brings images, linked files and embedded text", async () => {
  await using app = new App({
    files: { "my notes.txt": "first\nsecond\nthird\n", "b.txt": "on disk" },
    homeFiles: { ".claude/commands/explain.md": "Explain $ARGUMENTS" },
    otherwise: "Seen.",
  });
  const editor = await openEditor(app);
  const uri = (name) => Bun.pathToFileURL(app.path(name)).href;
  const embedded = { type: "resource", resource: { uri: uri("b.txt"), text: "in the buffer @my" } } as const;
  await editor.prompt("/explain ", embedded);
  expect(app.server.requests[0].userText).toContain("Explain @b.txt");
  expect(app.server.requests[0].userText).toContain("in the buffer");

  await editor.newSession();
  await editor.prompt(
    "Compare ",
    { type: "resource_link", name: "notes", uri: `${uri("my notes.txt")}#L2:2` },
    " with",
    embedded,
    { type: "resource_link", name: "page", uri: "https://example.com/a" },
    { type: "image", mimeType: "image/png", data: (await pngOf(4, 4)).toString("base64") },
  );
  const { userText, messages } = app.server.requests[1];
  expect(userText).toContain('Compare @"my notes.txt":2-2 with @b.txt https://example.com/a');
  expect(userText).toContain('<attachment path="b.txt">\nin the buffer @my\n</attachment>');
  expect(["second", "third", "on disk"].map((text) => userText.includes(text))).toEqual([true, false, false]);
  expect(messages.flatMap(({ images }) => images)).toHaveLength(1);

  const bad = [
    [" ", "empty"],
    [{ type: "image", mimeType: "image/png", data: "AAAA" }, "cannot be read"],
    [{ type: "audio", mimeType: "audio/wav", data: "AAAA" }, "no audio"],
    [{ type: "resource", resource: { uri: uri("a.zip"), blob: "AAAA" } }, "a.zip is neither"],
  ] as const;
  for (const [block, why] of bad)
    expect(await refusal(editor.prompt(block))).toEqual({ code: -32602, message: expect.stringContaining(why) });
});

test("unsaved changes reach the model with a read, and make an edit ask in any mode", async () => {
  const edit = (from, to) => call("Edit", { file_path: "a.txt", old_string: from, new_string: to });
  await using app = new App({
    files: { "a.txt": "\uFEFFone\r\n" },
    script: [call("Read", { file_path: "a.txt" }), edit("one", "two"), edit("two", "three"), "Done."],
  });
  const editor = await openEditor(app, { ...BYPASS, offers: { fs: { readTextFile: true } } });
  // This editor tidies the text that it loads, and is slow to load it again.
  editor.buffers.set(app.path("a.txt"), "one\n");
  await editor.prompt("Count");
  expect([editor.asked, app.read("a.txt")]).toEqual([[], "\uFEFFthree\r\n"]);
  expect(app.server.requests[1].lastResult).not.toContain("unsaved");

  editor.buffers.set(app.path("a.txt"), "three\nmine\n");
  app.server.script.push(call("Read", { file_path: "a.txt" }), edit("three", "four"));
  editor.choices.push("No");
  await editor.prompt("Go on");
  expect(app.server.requests[5].lastResult).toMatch(/unsaved changes[\s\S]*\+mine/);
  expect(JSON.stringify(editor.asked)).toContain("a.txt has unsaved changes");
  expect(app.read("a.txt")).toBe("\uFEFFthree\r\n");

  // Saving and then approving loses neither side's change.
  const write = call("Write", { file_path: "a.txt", content: "four\n" });
  app.server.script.push(write, call("Read", { file_path: "a.txt" }), edit("three", "four"), "Done.");
  editor.choices.push(async () => {
    app.write({ "a.txt": "three\nmine\n" });
    return { outcome: { outcome: "selected", optionId: "0" } };
  });
  await editor.prompt("Again");
  expect(app.read("a.txt")).toBe("four\nmine\n");
});

test("a secret is hidden in calls, live and replayed, and in an unsaved buffer", async () => {
  const secret = `ghp_${"a1B2c3".repeat(6)}`;
  await using app = new App({
    files: { "a.txt": "one\n" },
    script: [call("Read", { file_path: "a.txt" }), call("Bash", { command: `echo ${secret}` }), "Done."],
  });
  const editor = await openEditor(app, { ...BYPASS, offers: { fs: { readTextFile: true } } });
  editor.buffers.set(join(app.project, "a.txt"), `token = ${secret}\n`);
  await editor.prompt("Go");
  await editor.load(editor.sessionId);
  expect(app.server.requests[1].lastResult).toContain("+token = ");
  expect(app.server.requests[1].raw + JSON.stringify(editor.lines)).not.toContain(secret);
});

test("a loop runs in the editor's thread until it is stopped", async () => {
  await using app = new App({ script: ["Checked."], untooled: "A title" });
  const editor = await openEditor(app);
  expect(await editor.prompt("/loop 5m Check")).toBe("end_turn");
  await editor.sees("Checked.");
  expect(editor.said()).not.toContain("ctrl+c");
  await editor.prompt("/loop stop");
  await editor.sees("Stopped the loop.");
});
