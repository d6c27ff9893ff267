import { afterEach, expect, setSystemTime, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { App, call } from "../support/index.ts";

afterEach(() => setSystemTime());

const status = async (session) => (await session.client.snapshot()).status;
const ids = (stdout) => stdout.match(/\b[0-9a-f]{8}\b/g) ?? [];
const start = async (app, prompt, ...flags) =>
  (await app.print(prompt, "--output-format", "json", ...flags)).json().session_id.slice(0, 8);

test("chanto sessions lists forks under their parents, searches what was said, and archives", async () => {
  await using app = new App({ script: ["It was the 数据库 cache.", "ok", "ok"], otherwise: "ok" });
  const parent = await start(app, "fix login");
  const other = await start(app, "write docs");
  const fork = await start(app, "try again", "-r", parent, "--fork-session");
  const list = async (...words) => ids((await app.run(["sessions", ...words])).stdout);

  expect(await list()).toEqual([parent, fork, other]);
  expect(await list("--search", "CACHE again")).toEqual([fork]);
  expect(await list("--search=数据库")).toEqual([parent, fork]);
  expect(await list("--search", '"; DROP * (')).toEqual([]);
  await app.run(["sessions", "archive", fork]);
  expect([await list(), await list("--all")]).toEqual([
    [other, parent],
    [parent, fork, other],
  ]);
  expect(await start(app, "latest", "-c")).toBe(other);
  await start(app, "back", "-r", fork);
  expect(await list()).toContain(fork);
});

test("deleting a session removes its transcript and checkpoints, and no project file", async () => {
  await using app = new App({ script: [call("Bash", { command: "echo x > made" }), "a unique answer"] });
  const id = await start(app, "go", "--dangerously-skip-permissions");
  expect((await app.run(["sessions", "delete", id])).code).toBe(0);
  expect((await app.run(["sessions", "--search", "unique"])).stdout).toContain("No session");
  expect(readdirSync(join(app.chantoHome, "history"), { recursive: true }).join()).not.toContain("objects");
  expect(app.exists("made")).toBe(true);
});

test("the picker shows age, branch, files and the last exchange, and its row actions work", async () => {
  await using app = new App({
    git: true,
    script: [call("Write", { file_path: "a", content: "" }), "Made it.", "ok"],
    otherwise: "ok",
  });
  await start(app, "make a file", "--dangerously-skip-permissions");
  await start(app, "throwaway");
  const session = await app.open();
  expect((await status(session)).lastSession.title).toBe("throwaway");
  const picking = session.submit("/resume");
  const [throwaway, made] = (await session.question()).options;
  expect(made).toMatchObject({ label: "make a file", detail: "just now · main · 1 file" });
  expect(JSON.stringify(made.preview)).toContain("Made it.");

  session.answers.push(
    true,
    { values: [made.value], action: "archive" },
    { values: [], action: "all" },
    { values: [made.value] },
  );
  await session.answer({ values: [throwaway.value], action: "delete" });
  await picking;
  expect(session.all("interaction").map(({ interaction }) => interaction.options?.length)).toEqual([
    2,
    undefined,
    1,
    0,
    1,
  ]);
  expect((await status(session)).sessionId).toBe(made.value);
  expect((await session.submit(`/sessions delete ${made.value}`)).problem.message).toContain("open session");
});

test("bare -r opens the picker, and says what to do without a terminal", async () => {
  await using app = new App({ otherwise: "ok" });
  await start(app, "earlier");
  expect(await app.run(["-p", "hi", "-r"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("chanto sessions"),
  });
  expect((await (await app.open({ resume: "" })).question()).options).toMatchObject([{ label: "earlier" }]);
});

test("/fork copies the conversation up to a prompt, /rename names it, and /clear leaves it resumable", async () => {
  await using app = new App({ otherwise: "ok" });
  const session = await app.open({ frontend: "plain" });
  for (const line of ["first", "second", "/fork Plan B --at 2", "instead"]) await session.submit(line);
  expect(app.server.last.userText).toMatch(/first\s+instead$/);
  expect((await status(session)).title).toBe("Plan B");
  for (const line of ["/title Plan C", "/clear", "fresh"]) await session.submit(line);
  expect(app.server.last.userText).not.toContain("first");
  for (const line of ["/resume plan c", "again"]) await session.submit(line);
  expect(app.server.last.userText).toMatch(/instead\s+again$/);
});

test("a fork from an earlier prompt keeps the present model, thinking, mode and style, also when resumed", async () => {
  await using app = new App({ otherwise: "ok", models: ["scripted", "other"] });
  const session = await app.open({ frontend: "plain" });
  for (const line of ["/output-style Learning", "/mode acceptEdits", "first", "second", "/model other --session"])
    await session.submit(line);
  for (const line of ["/think off", "/output-style Concise", "/mode plan", "/fork --at 2"]) await session.submit(line);
  const wanted = { model: { name: "other" }, think: false, mode: "plan" };
  const forked = await status(session);
  expect(forked).toMatchObject(wanted);
  await session.close();
  const resumed = await app.open({ resume: forked.sessionId });
  expect(await status(resumed)).toMatchObject(wanted);
  await resumed.submit("instead");
  expect(app.server.last.system).toContain('"Concise"');
});

test("/resume of a session that is open elsewhere takes up its mode", async () => {
  await using app = new App({ otherwise: "ok" });
  const first = await app.open({ overrides: { mode: "plan" } });
  await first.submit("hi");
  const stdin = `/resume ${(await status(first)).sessionId}\n/status\n`;
  expect((await app.run(["--plain", "--mode", "acceptEdits"], { stdin })).stdout).toMatch(/Mode +plan/);
});

test.each([
  ["https://github.com/a/b/pull/42", "42"],
  ["https://gitlab.com/a/b/c/-/merge_requests/7", "https://gitlab.com/a/b/c/-/merge_requests/7"],
  ["https://bitbucket.org/a/b/pull-requests/3", "#3"],
  ["https://github.com/a/b/pull/42", "https://github.com/a/b/pull/42/files?w=1#diff-1"],
])("--from-pr finds the session whose command printed %s", async (url, wanted) => {
  await using app = new App({ script: [call("Bash", { command: `echo ${url}` })], otherwise: "ok" });
  const id = await start(app, "open it", "--dangerously-skip-permissions");
  await start(app, "unrelated");
  expect(await start(app, "more", "--from-pr", wanted)).toBe(id);
  expect((await app.print("x", "--from-pr", "4")).code).toBe(1);
});

test("/recap adds nothing to the conversation, and coming back shows one, never twice in a row", async () => {
  await using app = new App({
    otherwise: ({ userText }) => (userText.includes("In one line") ? "All is well." : "ok"),
  });
  const session = await app.open();
  await session.submit("one");
  await session.submit("/recap");
  expect(session.views.at(-1).text).toBe("All is well.");
  for (const prompt of ["two", "three"]) await session.submit(prompt);
  expect(app.server.last.raw).not.toContain("All is well.");

  for (const minutes of [1, 4, 4]) {
    await session.client.send("focus", { focused: false });
    setSystemTime(Date.now() + minutes * 60_000);
    await session.client.send("focus", { focused: true });
    if (minutes > 3) await session.event("notice", ({ message }) => message === "Recap: All is well.");
  }
  await session.submit("four");
  expect(app.server.requests).toHaveLength(6);
});

test("an idle session compacts once", async () => {
  await using app = new App({
    config: "idle_compaction = true\nidle_compact_minutes = 0.0005\nidle_compact_percent = 0",
    script: ["long answer", "SUMMARY", "ok"],
  });
  const session = await app.open();
  await session.submit("one");
  await session.event("entry", ({ entry }) => entry.kind === "compaction");
  await Bun.sleep(100);
  await session.submit("two");
  expect(app.server.requests).toHaveLength(3);
  expect(app.server.last.userText).toContain("SUMMARY");
});

test("/context lists what is large, and drops a result or a turn while the log keeps them", async () => {
  await using app = new App({
    files: { "big.txt": "payload line\n".repeat(500), "AGENTS.md": "House rule." },
    script: ["A tangent's answer.", call("Read", { file_path: "big.txt" })],
    otherwise: "ok",
  });
  const session = await app.open();
  for (const line of ["a tangent", "read it", "/context"]) await session.submit(line);
  expect(JSON.stringify(session.views.at(-1))).toMatch(/Tool results.*"#1","Result of Read\(big.txt\)"/);
  for (const line of ["/context drop 1 2", "next"]) await session.submit(line);
  expect(app.server.last.raw).not.toMatch(/payload line|tangent/);
  expect(app.server.last.userText).toContain("House rule.");
  expect(JSON.stringify(await session.entries())).toContain("payload line");
  expect((await session.submit("/context drop 9")).outcome).toBe("failed");
});

test("a session goes by what was typed, and an unnamed fork by its last prompt", async () => {
  await using app = new App({ files: { "a.txt": "attached" }, otherwise: "ok" });
  await start(app, "try again", "-r", await start(app, "read @a.txt"), "--fork-session");
  const rows = (await app.run(["sessions"])).stdout.trim().split("\n").slice(2);
  expect(rows.map((row) => row.split(/ {2,}/)[1])).toEqual(["read @a.txt", "└ try again"]);
});
