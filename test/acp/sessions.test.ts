import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { Store } from "../../src/store/store.ts";
import { serveEverything, small } from "../mcp/support.ts";
import { App, call, eventually, stallAfter, writeFiles } from "../support/index.ts";
import { connect, openEditor, refusal } from "./editor.ts";

const BYPASS = { flags: ["--mode", "bypassPermissions"] };

test("another process lists a session, replays it before it answers, and carries it on", async () => {
  await using app = new App({
    script: [{ reasoning: "Hm.", ...call("Write", { file_path: "a.txt", content: "a\n" }) }, "Made."],
    otherwise: "Again.",
  });
  const first = await openEditor(app, { flags: ["--mode", "acceptEdits"] });
  const { sessionId } = first;
  await first.prompt("Make a.txt");
  // Nothing comes for a session before the response that names it.
  expect(first.lines[1].result.sessionId).toBe(sessionId);
  expect(await first.end()).toBe(0);

  const editor = await connect(app);
  const link = join(app.root, "link");
  symlinkSync(app.project, link);
  expect(await editor.request("session/list", { cwd: link })).toEqual({
    sessions: [{ sessionId, cwd: link, title: "Make a.txt", updatedAt: expect.any(String) }],
  });
  expect((await editor.request("session/list", { cwd: app.home })).sessions).toEqual([]);
  expect((await editor.load(sessionId)).modes.currentModeId).toBe("acceptEdits");
  const replay = editor.lines.slice(
    3,
    editor.lines.findIndex(({ result }) => result?.modes),
  );
  expect(replay.map(({ params }) => params.update)).toMatchObject([
    { sessionUpdate: "user_message_chunk", content: { text: "Make a.txt" } },
    { sessionUpdate: "agent_thought_chunk", content: { text: "Hm." } },
    { sessionUpdate: "tool_call", status: "completed", content: [{ path: app.path("a.txt"), newText: "a\n" }] },
    { sessionUpdate: "agent_message_chunk", content: { text: "Made." } },
  ]);

  await editor.load(sessionId, "session/resume");
  await editor.prompt("More");
  expect(editor.said()).toBe("Made.Again.");
  expect(app.server.requests[2].userText).toContain("Make a.txt");
  expect((await editor.request("session/list")).sessions).toHaveLength(1);
});

test("sessions in different folders work at once, and closing one cancels only its turn", async () => {
  await using app = new App({ script: [stallAfter("Half"), call("Bash", { command: "pwd > where" }), "Done."] });
  writeFiles(app.root, { "other/": "" });
  const other = join(app.root, "other");
  const editor = await openEditor(app, BYPASS);
  const { sessionId } = editor;
  const stalled = editor.prompt("Wait");
  await editor.sees("Half");
  await editor.newSession({ cwd: other });
  expect(await editor.prompt("Where?")).toBe("end_turn");
  expect([editor.said(), app.read("../other/where")]).toEqual(["Done.", `${other}\n`]);

  await editor.request("session/close", { sessionId });
  expect(await stalled).toBe("cancelled");
  expect(await refusal(editor.request("session/prompt", { sessionId, prompt: [] }))).toMatchObject({ code: -32002 });
  const misplaced = editor.request("session/load", { sessionId, cwd: other, mcpServers: [] });
  expect((await refusal(misplaced))?.message).toContain(`belongs to ${app.project}`);
  expect(await editor.prompt("/status")).toBe("end_turn");
});

test("sessions are renamed and deleted, whether open or not", async () => {
  await using app = new App({ otherwise: "Hello." });
  await app.print("From the terminal");
  const editor = await openEditor(app);
  await editor.prompt("From the editor");
  const list = async () => (await editor.request("session/list")).sessions;
  for (const { sessionId, title } of await list()) {
    const renamed = await editor.request("session/set_title", { sessionId, title: ` ${title}\n2 ` });
    expect(renamed).toEqual({ title: `${title} 2` });
  }
  expect((await list()).map(({ title }) => title).sort()).toEqual(["From the editor 2", "From the terminal 2"]);
  for (const { sessionId } of await list()) await editor.request("session/delete", { sessionId });
  expect(await list()).toEqual([]);
  expect(await refusal(editor.load(editor.sessionId))).toMatchObject({ code: -32002 });
});

test("after /clear the thread goes on, also in another process, and the earlier session gets a thread", async () => {
  await using app = new App({ otherwise: "Done." });
  const first = await openEditor(app);
  const id = first.sessionId;
  for (const text of ["First", "/clear", "Second"]) await first.prompt(text);
  expect(app.server.requests[1].userText).not.toContain("First");
  expect(first.said()).toContain("continues another session");
  await first.end();

  const editor = await openEditor(app);
  const listed = async () =>
    Object.fromEntries((await editor.request("session/list")).sessions.map((one) => [one.sessionId, one.title]));
  const replayed = async (thread) => {
    editor.lines.length = 0;
    await editor.load(thread);
    return editor.said("user_message_chunk");
  };
  expect(await listed()).toEqual({ [id]: "Second", [`${id}~`]: "First" });
  expect([await replayed(`${id}~`), await replayed(id)]).toEqual(["First", "Second"]);

  await editor.prompt("/clear");
  expect(await replayed(id)).toBe("");
  await editor.prompt("Third");
  expect(await replayed(id)).toBe("Third");
  await editor.request("session/delete");
  expect(Object.values(await listed()).sort()).toEqual(["First", "Second"]);
});

test.each(["EOF", "SIGTERM", "SIGINT", "SIGHUP"] as const)("%s in the middle of a reply saves it", async (end) => {
  await using app = new App({ script: [stallAfter("Half")] });
  const first = await openEditor(app);
  first.prompt("Explain").catch(() => {});
  await first.sees("Half");
  if (end === "EOF") first.child.stdin.end();
  else first.child.kill(end);
  await first.child.exited;
  const editor = await connect(app);
  await editor.load(first.sessionId);
  expect([editor.said("user_message_chunk"), editor.said()]).toEqual(["Explain", "Half"]);
});

test("the editor's MCP servers, folders and instructions join the session", async () => {
  await using app = new App({
    script: [
      call("mcp__local__echo", { message: "by pipe" }),
      call("mcp__remote__echo", { message: "by HTTP" }),
      call("Read", { file_path: "../shared/note.txt" }),
      "Done.",
    ],
  });
  writeFiles(app.root, { "shared/note.txt": "next door" });
  const editor = await connect(app, { flags: ["--allowedTools", "mcp__local", "mcp__remote"] });
  await editor.newSession({
    mcpServers: [
      { name: "local", ...small(), env: [] },
      { name: "remote", type: "http", url: await serveEverything(app, "streamableHttp"), headers: [] },
    ],
    additionalDirectories: [join(app.root, "shared")],
    systemPrompt: { mode: "append", content: [{ type: "text", text: "Be terse." }] },
  });
  await editor.prompt("Go");
  const { results, system } = app.server.requests[3];
  expect(results.map(({ text }) => text).join()).toMatch(/by pipe.*by HTTP.*next door/s);
  expect(system).toContain("Be terse.");
});

test("a broken config, a wrong folder or a bad line gets an error, and the agent goes on", async () => {
  await using app = new App({ config: "max_turns = [" });
  const editor = await connect(app);
  expect((await refusal(editor.newSession()))?.message).toContain("config.toml");
  writeFiles(app.chantoHome, { "config.toml": 'model = "ollama/scripted"' });
  expect(await refusal(editor.newSession({ cwd: "project" }))).toMatchObject({ code: -32602 });
  expect((await refusal(editor.newSession({ cwd: app.path("gone") })))?.message).toContain("no folder");
  editor.write("not JSON\n");
  await eventually(() => editor.lines.some(({ error }) => error?.code === -32700));
  expect((await editor.newSession()).sessionId).toBeString();
  expect(await app.run(["acp", "-c"])).toMatchObject({ code: 2, stdout: "" });
});

test("with no model, the editor is told to run the setup", async () => {
  await using app = new App({ connect: false, models: [] });
  const editor = await connect(app, { offers: { auth: { terminal: true } } });
  expect(await refusal(editor.newSession())).toEqual({
    code: -32000,
    message: expect.stringContaining("chanto setup"),
  });
  const [{ args }] = editor.initialized.authMethods;
  expect(await app.run(["acp", "--mode", "plan", ...args])).toMatchObject({
    stderr: (await app.run(["setup"])).stderr,
  });
  expect((await connect(app)).initialized.authMethods).toEqual([]);
});

test("a long history is listed in pages", async () => {
  await using app = new App();
  using _ = app.enter();
  const store = new Store(false);
  for (let index = 0; index < 101; index++) {
    const log = store.create({ root: app.project, cwd: app.project });
    log.extend([{ kind: "user", content: [{ type: "text", text: `${index}` }], id: crypto.randomUUID(), time: index }]);
    log.release();
  }
  store.close();
  const editor = await connect(app);
  const first = await editor.request("session/list");
  const second = await editor.request("session/list", { cursor: first.nextCursor });
  expect([first.sessions.length, second]).toEqual([100, { sessions: [expect.objectContaining({ title: "0" })] }]);
  expect(await refusal(editor.request("session/list", { cursor: "-1" }))).toMatchObject({ code: -32602 });
});

test("a message past the limit ends the connection with its cause", async () => {
  await using app = new App();
  const running = app.start(["acp"]);
  running.write("x".repeat(32 * 1024 * 1024 + 1));
  expect(await running.finished).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("byte limit") });
});
