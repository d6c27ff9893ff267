import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { App, call, eventually, stallAfter } from "../support/index.ts";

const dbPath = (app) => join(app.chantoHome, "sessions.db");
const kept = (app) => readdirSync(app.chantoHome).filter((name) => name.includes("damaged"));
const said = ({ messages }) =>
  messages.map(({ text }) => text.replace(/<chanto>[\s\S]*<\/chanto>/, "").trim()).filter(Boolean);

function sql(app, query) {
  using db = new Database(dbPath(app));
  return db.query(query).all();
}

async function sessionId(app, prompt, ...flags) {
  return (await app.print(prompt, "--output-format", "json", ...flags)).json().session_id;
}

test("-c continues the latest session, and -r any by a prefix of its id or by name", async () => {
  await using app = new App({ otherwise: "ok" });
  const first = await sessionId(app, "first", "--name", "Login bug");
  await app.print("second");
  await app.print("more", "-c");
  expect(said(app.server.last)).toEqual(["second", "ok", "more"]);
  expect(await sessionId(app, "by id", "-r", first.slice(0, 8))).toBe(first);
  expect(await sessionId(app, "by name", "-r", "login bug")).toBe(first);
  expect(said(app.server.last)).toEqual(["first", "ok", "by id", "ok", "by name"]);
  expect(await app.print("x", "-r", "nope")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No session matches "nope"'),
  });
  expect(statSync(dbPath(app)).mode & 0o777).toBe(0o600);
});

test("another project's session resumes in that project", async () => {
  await using app = new App({
    files: { "a/x.txt": "in a", "b/x.txt": "in b" },
    script: ["ok", call("Read", { file_path: "x.txt" }), "ok"],
  });
  const { session_id } = (await app.run(["-p", "hi", "--output-format", "json"], { cwd: "a" })).json();
  await app.run(["-p", "read", "-r", session_id], { cwd: "b" });
  expect(app.server.last.lastResult).toContain("in a");
});

test("NUL, line separators and emoji survive, and no lone surrogate is saved", async () => {
  const odd = "a\0b\u2028c👍🏽";
  await using app = new App({ otherwise: odd });
  const session = await app.open();
  await session.submit(`${odd}\ud83d`);
  await session.close();
  await app.print("next", "-c");
  expect(said(app.server.last)).toEqual([`${odd}\uFFFD`, odd, "next"]);
});

test("after kill -9, -c has the prompt and every finished step", async () => {
  await using app = new App({
    files: { "a.txt": "alpha" },
    script: [call("Read", { file_path: "a.txt" }), call("Bash", { command: "touch started; sleep 5" }), "ok"],
  });
  const running = app.start(["-p", "the task", "--dangerously-skip-permissions"]);
  void running.end();
  await eventually(
    () => app.exists("started"),
    () => "the command",
  );
  await running.kill("SIGKILL");
  expect((await app.print("carry on", "-c")).code).toBe(0);
  const { userText, results } = app.server.last;
  expect(userText).toContain("the task");
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringContaining("alpha"),
    expect.stringContaining("was stopped during this call"),
  ]);
});

test("eight processes writing at once, from an empty home, lose nothing", async () => {
  const STEPS = 25;
  await using app = new App({
    otherwise: ({ results }) => (results.length < STEPS ? call("Read", { file_path: `${results.length}` }) : "done"),
  });
  const runs = await Promise.all(Array.from({ length: 8 }, (_, n) => app.print(`task ${n}`)));
  expect(runs.map(({ code, stdout, stderr }) => [code, stdout, stderr])).toEqual(Array(8).fill([0, "done\n", ""]));
  const counts = sql(app, "SELECT count(*) AS results FROM entries WHERE kind = 'result' GROUP BY key >> 24");
  expect(counts).toEqual(Array(8).fill({ results: STEPS }));
}, 120_000);

test("a second process that opens a session gets a fork, and is told", async () => {
  await using app = new App({ script: ["one", stallAfter("busy"), "two"] });
  const id = await sessionId(app, "start");
  void app.start(["-p", "hold it", "-c"]).end();
  await app.server.request(1);
  const second = await app.print("me too", "-r", id, "--output-format", "json");
  expect(second.stderr).toContain("fork");
  expect(sql(app, `SELECT parent_id FROM sessions WHERE id = '${second.json().session_id}'`)).toEqual([
    { parent_id: id },
  ]);
  expect(said(app.server.last).join()).toContain("start,one");
});

test("resuming adds only the new records, and an old session is still there", async () => {
  await using app = new App({ otherwise: "ok" });
  await app.print("start");
  sql(app, "UPDATE sessions SET updated = updated - 60 * 86400000");
  const count = () => sql(app, "SELECT count(*) AS n FROM entries")[0].n;
  const before = count();
  for (let n = 0; n < 20; n++) {
    const session = await app.open({ continueLatest: true });
    await session.submit("again");
    await session.close();
  }
  expect(count()).toBe(before + 40);
});

test("--no-session-persistence saves nothing, even to a session that it resumes", async () => {
  await using app = new App({ otherwise: "ok" });
  await app.print("secret", "--no-session-persistence");
  expect(readdirSync(app.chantoHome)).not.toContain("sessions.db");
  await app.print("saved");
  await app.print("secret", "-c", "--no-session-persistence");
  expect(said(app.server.last)).toEqual(["saved", "ok", "secret"]);
  expect(readFileSync(dbPath(app), "latin1")).not.toContain("secret");
});

test("a database from a newer Chanto is refused and left alone", async () => {
  await using app = new App({ otherwise: "ok" });
  await app.print("hi");
  sql(app, "PRAGMA user_version = 999");
  const before = readFileSync(dbPath(app));
  expect(await app.print("hi")).toMatchObject({ code: 1, stderr: expect.stringContaining("newer Chanto") });
  expect(readFileSync(dbPath(app)).equals(before)).toBe(true);
});

test("a damaged page is reported, the file is kept, and the rest of the session loads", async () => {
  await using app = new App({
    script: ["EARLY", `DOOMED ${"x ".repeat(1500)}`, `LATE ${"y ".repeat(1500)}`],
    otherwise: "ok",
  });
  for (const prompt of ["one", "two", "three"]) await app.print(prompt, "-c");
  const bytes = readFileSync(dbPath(app));
  const page = Math.floor(bytes.indexOf('"text":"DOOMED') / 4096) * 4096;
  writeFileSync(dbPath(app), bytes.fill(0xff, page, page + 4096));

  const resumed = await app.print("four", "-c");
  expect(resumed).toMatchObject({ code: 0, stderr: expect.stringContaining("damaged") });
  expect(said(app.server.last).join()).toMatch(/EARLY.*LATE.*four/s);
  expect(kept(app)).not.toEqual([]);
  expect(await app.print("a new one")).toMatchObject({ code: 0, stderr: "" });
});

test("a file that is no database is kept, and new sessions still save", async () => {
  await using app = new App({ otherwise: "ok" });
  writeFileSync(dbPath(app), "not a database ".repeat(1000));
  expect(await app.print("one")).toMatchObject({ code: 0, stderr: expect.stringContaining("damaged") });
  await app.print("two", "-c");
  expect(said(app.server.last)).toEqual(["one", "ok", "two"]);
  expect(readFileSync(join(app.chantoHome, kept(app)[0]), "utf8")).toStartWith("not a database");
});

test("a truncated write-ahead log is reported and kept, and what is readable loads", async () => {
  await using app = new App({ script: ["one", stallAfter()], otherwise: "ok" });
  await app.print("saved");
  const running = app.start(["-p", "lost", "-c"]);
  void running.end();
  await app.server.request(1);
  await running.kill("SIGKILL");
  truncateSync(`${dbPath(app)}-wal`, statSync(`${dbPath(app)}-wal`).size - 100);

  expect(await app.print("next", "-c")).toMatchObject({ code: 0, stderr: expect.stringContaining("cut short") });
  expect(said(app.server.last)).toEqual(["saved", "one", "next"]);
  expect(kept(app)).toHaveLength(1);
  expect((await app.print("again", "-c")).stderr).toBe("");
});

test("-c reports an unreadable session and resumes the newest readable one", async () => {
  await using app = new App({ otherwise: "ok" });
  await app.print("older");
  await app.print("newer");
  sql(app, "UPDATE entries SET body = '{' WHERE key >> 24 = 2");
  expect((await app.print("next", "-c")).stderr).toContain("cannot be read");
  expect(said(app.server.last)).toEqual(["older", "ok", "next"]);
});
