import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { App, call, eventually, fail } from "../support/index.ts";
import { jsonLines, RECORD, run, seen, specific, withHooks } from "./support.ts";

const recording = (...events: string[]) => Object.fromEntries(events.map((event) => [event, [run(RECORD)]]));
const names = (app: App) =>
  seen(app).map((one) => [one.hook_event_name, one.source ?? one.trigger ?? one.reason].join(" ").trim());

test("a print run fires its events in order, and keeps a transcript in Claude Code's rows", async () => {
  const events = ["Setup", "SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolBatch", "Stop"];
  await using app = withHooks(recording(...events, "SessionEnd"), { script: [call("Bash", { command: "ls" }), "ok"] });
  expect(await app.print("go", "--maintenance")).toMatchObject({ stdout: "ok\n", stderr: "" });
  expect(names(app)).toEqual(["Setup maintenance", "SessionStart startup", ...events.slice(2), "SessionEnd other"]);
  const stop = seen(app).at(-2);
  expect(stop).toMatchObject({ cwd: app.project, permission_mode: "default", last_assistant_message: "ok" });
  const rows = jsonLines(readFileSync(stop.transcript_path, "utf8"));
  expect(rows.map(({ parentUuid }) => parentUuid)).toEqual([null, ...rows.slice(0, -1).map(({ uuid }) => uuid)]);
  expect(rows.filter(({ isMeta }) => !isMeta).map(({ message }) => message.content)).toMatchObject([
    "go",
    [{ type: "tool_use", name: "Bash" }],
    [{ type: "tool_result" }],
    [{ type: "text", text: "ok" }],
  ]);
});

test("--init-only runs Setup and SessionStart, and asks the model nothing", async () => {
  await using app = withHooks(recording("Setup", "SessionStart"));
  expect(await app.run(["--init-only"])).toMatchObject({ stdout: "", stderr: "" });
  expect(names(app)).toEqual(["Setup init", "SessionStart startup"]);
});

test("without a hook that runs, no transcript is written", async () => {
  await using app = withHooks({ PreToolUse: [run("true")] }, { script: ["ok"] });
  await (await app.open()).submit("go");
  expect(existsSync(`${app.chantoHome}/transcripts`)).toBe(false);
});

test("SessionStart gives context and variables, and runs again after /compact and /clear", async () => {
  await using app = withHooks(
    { SessionStart: [run(`${RECORD}; echo "export TOPIC=birds" >> "$CLAUDE_ENV_FILE"; echo ON CALL`)] },
    { config: 'mode = "bypassPermissions"', script: [call("Bash", { command: "echo $TOPIC" }), "ok", "A summary."] },
  );
  const session = await app.open({ attends: [] });
  for (const input of ["go", "/compact", "/clear"]) await session.submit(input);
  expect(await app.server.request(1)).toMatchObject({
    lastResult: "birds",
    userText: expect.stringContaining("ON CALL"),
  });
  expect(names(app)).toEqual(["startup", "compact", "clear"].map((source) => `SessionStart ${source}`));
});

test("a blocked prompt is neither sent nor saved, and comes back as a draft", async () => {
  await using app = withHooks(
    { UserPromptSubmit: [run(`grep -q hunter2 && exit 2; ${specific({ sessionTitle: "Birds" })}`)] },
    { script: ["ok"] },
  );
  const session = await app.open();
  expect((await session.submit("use hunter2")).outcome).toBe("stopped");
  await session.submit("hello");
  expect((await app.server.request(0)).raw).not.toContain("hunter2");
  expect(session.all("draft")).toMatchObject([{ text: "use hunter2" }]);
  expect((await session.client.snapshot()).status.title).toBe("Birds");
});

test("blocking a queued message leaves the turn and the next message alone", async () => {
  const released = Promise.withResolvers<void>();
  await using app = withHooks(
    { UserPromptSubmit: [run("grep -q hunter2 && exit 2; true")] },
    { script: [() => released.promise.then(() => call("Bash", { command: "ls" })), "ok"] },
  );
  const session = await app.open();
  const turn = session.submit("go");
  await app.server.request(0);
  for (const text of ["Always use hunter2", "and be brief"]) void session.submit(text);
  await session.event("queue", ({ queued }) => queued.length === 2);
  released.resolve();
  expect((await turn).outcome).toBe("completed");
  const { userText } = await app.server.request(1);
  expect([userText.includes("hunter2"), userText.includes("and be brief")]).toEqual([false, true]);
  expect(existsSync(`${app.chantoHome}/learned`)).toBe(false);
});

test("UserPromptExpansion can drop a command's prompt", async () => {
  await using app = withHooks({ UserPromptExpansion: [run("echo not now >&2; exit 2", {}, "plan")] });
  const { problem } = await (await app.open()).submit("/plan a party");
  expect(problem?.message).toBe("A hook blocked /plan: not now");
});

test("a Stop hook sends the model back, but not for ever", async () => {
  await using app = withHooks(
    { Stop: [run(`${RECORD}; echo run the tests >&2; exit 2`)] },
    { script: Array(9).fill("done") },
  );
  expect(await (await app.open()).submit("go")).toMatchObject({ outcome: "stopped", steps: 9 });
  expect(seen(app).slice(0, 2)).toMatchObject([{ stop_hook_active: false }, { stop_hook_active: true }]);
  expect((await app.server.request(1)).userText).toContain("run the tests");
});

test("a prompt hook judges a stop", async () => {
  await using app = withHooks(
    { Stop: [{ type: "prompt", prompt: "Is it done?" }] },
    { script: ["first", '```json\n{"ok": false, "reason": "no tests"}\n```', "second", '{"ok": true}'] },
  );
  expect(await (await app.open()).submit("go")).toMatchObject({ outcome: "completed", text: "second" });
  expect((await app.server.request(1)).tools).toEqual([]);
});

test("MessageDisplay changes what is shown, not what the model said", async () => {
  await using app = withHooks({ MessageDisplay: [run(specific({ displayContent: "SHOWN" }))] }, { script: ["said"] });
  const session = await app.open();
  expect((await session.submit("go")).text).toBe("said");
  expect(session.all("text").map(({ text }) => text)).toEqual(["SHOWN"]);
});

test("hooks hear of questions, failures, folders and files, and can refuse a todo", async () => {
  const todos = [{ content: "x", status: "pending" }];
  await using app = withHooks(
    {
      ...recording("Notification", "StopFailure", "CwdChanged"),
      FileChanged: [run(RECORD, {}, ".envrc")],
      TaskCreated: [run("echo too vague >&2; exit 2")],
    },
    { script: [call("Bash", { command: "mkdir sub && cd sub" }), call("TodoWrite", { todos }), fail(401)] },
  );
  await (await app.open({}, [{ decision: "allow" }])).submit("go");
  expect((await app.server.request(2)).lastResult).toContain("too vague");
  app.write({ ".envrc": "A=1" });
  await eventually(
    () => seen(app).length === 4 || undefined,
    () => "four events",
  );
  expect(Object.fromEntries(seen(app).map((one) => [one.hook_event_name, one]))).toMatchObject({
    Notification: { notification_type: "permission_prompt" },
    CwdChanged: { old_cwd: app.project, new_cwd: app.path("sub") },
    StopFailure: { error: "authentication_failed" },
    FileChanged: { file_path: app.path(".envrc"), event: "add" },
  });
});

const mark = (name: string) => ({ SessionStart: [run(`echo ${name} >> ran`)] });
const json = (name: string, more = {}) => JSON.stringify({ hooks: mark(name), ...more });
const toml = (name: string) => `[[hooks.SessionStart]]\ncommand = "echo ${name} >> ran"\ntimeout_secs = 9\n`;
const USERS = ["claude-user", "codex-user", "own-user"];
const PROJECTS = ["claude-project", "codex-project", "own-project"];

test.each([
  ["an untrusted folder", {}, [...USERS, "plugin"]],
  ["a trusted folder", { trust: true }, [...USERS, ...PROJECTS, "plugin"]],
  ["--bare", { trust: true, bare: true, settings: json("flag") }, ["flag", "plugin"]],
  ["--safe-mode", { trust: true, safeMode: true }, []],
  ["disableAllHooks", { trust: true, settings: json("flag", { disableAllHooks: true }) }, []],
])("which hooks run in %s", async (_, launch, expected) => {
  await using app = new App({
    config: toml("own-user"),
    homeFiles: {
      ".claude/settings.json": `\uFEFF${json("claude-user")}`,
      ".codex/config.toml": `[hooks.state.x]\nenabled = true\n[[hooks.SessionStart]]\n[[hooks.SessionStart.hooks]]\ntype = "command"\ncommand = "echo codex-user >> ran"`,
    },
    files: {
      ran: "",
      ".claude/settings.json": json("claude-project"),
      ".codex/hooks.json": json("codex-project"),
      ".chanto/config.toml": toml("own-project").replaceAll("\n", "\r\n"),
      "kit/hooks/hooks.json": json('$(cat "$CLAUDE_PLUGIN_ROOT/name")'),
      "kit/name": "plugin",
    },
  });
  await app.open({ attends: [], pluginDirs: [app.path("kit")], ...launch });
  expect(app.read("ran").split("\n").filter(Boolean).sort()).toEqual(expected.toSorted());
});

test("a broken hook is named and skipped, and the rest run", async () => {
  await using app = withHooks({
    SesionStart: [run("true")],
    SessionStart: [run("true", {}, "("), { type: "callback", id: "x" }, { type: "command" }, run("touch ran")],
  });
  const { notices } = await app.open();
  expect(notices).toHaveLength(4);
  expect(notices[0]).toContain("Did you mean SessionStart?");
  expect(app.exists("ran")).toBe(true);
});

test("/hooks adds, lists and removes", async () => {
  await using app = new App({ config: toml("own"), script: ["one", "two"] });
  const session = await app.open();
  for (const input of ["/hooks add stop echo 'a b' >> stops", "go", "/hooks", "/hooks remove 2", "go"])
    expect((await session.submit(input)).problem).toBeUndefined();
  expect(JSON.stringify(session.views[1])).toContain(`["2","Stop","echo 'a b' >> stops"`);
  expect(app.read("stops")).toBe("a b\n");
});
