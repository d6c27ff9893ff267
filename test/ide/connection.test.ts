import { expect, test } from "bun:test";
import { App, call, eventually, writeFiles } from "../support/index.ts";
import { openTerminal } from "../support/terminal.ts";
import { connected, MockEditor } from "./editor.ts";

test("the list has the running editors, the nearest workspace first, and skips stale and broken locks", async () => {
  await using app = new App();
  const elsewhere = new MockEditor(app, { name: "Else\x1b[31mwhere", folders: [app.home] });
  new MockEditor(app, { name: "Above", folders: [app.root] }).writeLock({}, "\uFEFF");
  new MockEditor(app, { name: "Here" });
  new MockEditor(app, { name: "Gone" }).writeLock({ pid: Bun.spawnSync(["true"]).pid });
  new MockEditor(app, { name: "Group" }).writeLock({ pid: 0 });
  new MockEditor(app, { name: "Old" }).writeLock({ transport: undefined });
  new MockEditor(app, { name: "Broken" }).writeLock({}, "{");
  writeFiles(app.home, { ".claude/ide/notes.lock": "{}" });
  const session = await app.open();
  await session.submit("/ide list");
  const [{ rows }] = session.views;
  expect(rows.map(([name, , , remark]) => [name, remark])).toEqual([
    ["Here", "this project"],
    ["Above", "this project"],
    ["Elsewhere", ""],
  ]);
  expect(elsewhere.received).toEqual([]);
});

test("with no editor, /ide says where it looked, and a wrong word is an error", async () => {
  await using app = new App();
  const session = await app.open();
  await session.submit("/ide");
  expect(session.views[0].text).toContain("~/.claude/ide");
  expect((await session.submit("/ide connect")).problem.message).toBe("No editor is running.");
  expect((await session.submit("/ide jump")).problem.fix).toContain("disconnect");
});

test("the picker connects, switches and disconnects", async () => {
  await using app = new App();
  const [one, two] = [new MockEditor(app), new MockEditor(app, { name: "VS Code" })];
  const session = await app.open();
  const name = async () => (await session.client.snapshot()).status.ide?.name;
  session.answers.push({ values: [`${one.port}`] }, { values: ["disconnect"] });
  await session.submit("/ide");
  expect(await name()).toBe("Neovim");
  await eventually(() => one.received.length === 3);
  expect(one.received.map(({ method }) => method)).toEqual([
    "initialize",
    "notifications/initialized",
    "ide_connected",
  ]);
  expect(one.received[2].params).toEqual({ pid: process.pid });

  await session.submit("/ide connect vs CODE");
  await eventually(() => one.sockets.size === 0);
  expect(await name()).toBe("VS Code");
  await session.submit("/ide");
  await eventually(() => two.sockets.size === 0);
  expect(await name()).toBeUndefined();
  expect(session.notices).toEqual([]);
});

test("an editor that refuses the token or never answers is an error, and the connection in use stays", async () => {
  await using app = new App();
  const { session, status } = await connected(app);
  new MockEditor(app, { name: "Strict" }).writeLock({ authToken: "not-the-right-token" });
  const mute = new MockEditor(app, { name: "Mute", mute: true });
  expect((await session.submit("/ide connect strict")).problem.message).toContain("refused the connection");
  expect((await session.submit("/ide connect mute")).problem.message).toContain("did not answer");
  await eventually(() => mute.sockets.size === 0);
  expect((await status()).name).toBe("Neovim");
  expect(JSON.stringify(session.events)).not.toContain("not-the-right-token");
});

test("the session survives junk and the editor closing, and keeps the same tools", async () => {
  await using app = new App({ files: { "a.ts": "a" }, script: ["One.", call("Diagnostics"), "Two."] });
  const { editor, session, status, select } = await connected(app);
  for (const socket of editor.sockets) socket.send("not json");
  editor.send({ method: "selection_changed", params: { filePath: 7 } });
  editor.send({ method: "at_mentioned" });
  await select("a.ts", "a");
  await session.submit("first");
  editor.quit();
  await session.event("notice", ({ message }) => message.includes("Neovim closed the connection"));
  expect(await status()).toBeNull();
  expect((await session.submit("second")).text).toBe("Two.");
  expect(app.server.last.lastResult).toContain("No editor is connected.");
  expect(app.server.last.tools).toEqual(app.server.requests[0].tools);
});

test("the token is out of the model's reach, and in no event", async () => {
  await using app = new App();
  const { editor, session } = await connected(app);
  app.write({ "copy.txt": editor.token });
  app.server.script.push(call("Read", { file_path: "copy.txt" }), call("Read", { file_path: editor.lockPath }));
  session.answers.push({ decision: "deny" });
  await session.submit("look");
  expect(app.server.last.lastResult).toContain("[REDACTED:IDE_TOKEN]");
  expect(session.all("interaction")[0].interaction.reason).toContain("may hold secrets");
  expect(JSON.stringify(session.events)).not.toContain(editor.token);
});

test("in an editor's terminal, the first prompt already has the selection", async () => {
  await using app = new App({ files: { "a.ts": "let a;\n" }, script: ["Seen."] });
  const selection = { start: { line: 0, character: 0 }, end: { line: 0, character: 6 } };
  const params = { text: "let a;", filePath: app.path("a.ts"), selection };
  const other = new MockEditor(app);
  const editor = new MockEditor(app, { folders: [app.home], greeting: { method: "selection_changed", params } });
  app.env.CLAUDE_CODE_SSE_PORT = `${editor.port}`;
  const session = await app.open();
  await session.submit("explain");
  expect(app.server.last.userText).toContain('<attachment path="a.ts:1">');
  expect(other.received).toEqual([]);
  await session.close();
  await eventually(() => editor.sockets.size === 0);
});

test.each([
  ["outside its terminal", false, {}],
  ["in a script", true, { frontend: "print" }],
  ["with --bare", true, { bare: true }],
  ["when told never to", true, { overrides: { ide: { connect: "never" } } }],
])("nothing connects by itself %s", async (_, inTerminal, launch) => {
  await using app = new App({ script: ["Hello."] });
  const editor = new MockEditor(app);
  if (inTerminal) app.env.CLAUDE_CODE_SSE_PORT = `${editor.port}`;
  await (await app.open(launch)).submit("hello");
  expect(editor.received).toEqual([]);
  expect(app.server.last.tools).not.toContain("Diagnostics");
});

test("the terminal shows the editor, its selection and its mentions, and a proxy never sees the token", async () => {
  await using app = new App({ files: { "a.ts": "one\ntwo\nthree\n", "b.ts": "bee\n" } });
  const editor = new MockEditor(app);
  const proxied = [];
  using proxy = Bun.listen({
    hostname: "127.0.0.1",
    port: 0,
    socket: { data: (_, bytes) => void proxied.push(bytes) },
  });
  const url = `http://127.0.0.1:${proxy.port}`;
  const env = { HTTP_PROXY: url, http_proxy: url, HTTPS_PROXY: url, ALL_PROXY: url };
  const terminal = await openTerminal(app, ["--ide"], { env });
  await terminal.sees("Neovim");
  editor.select("a.ts", "one\ntwo\n", [0, 0], [2, 0]);
  await terminal.sees("2 lines selected in a.ts");
  terminal.type("compare with");
  await terminal.sees("compare with");
  editor.mention("b.ts", 0, 0);
  await terminal.sees("compare with @b.ts#L1");
  expect(proxied.join()).not.toContain(editor.token);
});
