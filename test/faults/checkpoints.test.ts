import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { projectKey } from "../../src/platform/paths.ts";
import { BYPASS, bash, say, turn } from "../checkpoints/support.ts";
import { App, call } from "../support/index.ts";

const notices = (session) => session.all("notice").map(({ message }) => message);

test.each([
  "echo junk > HEAD; echo '[[[' > config",
  "for f in objects/??/*; do rm -f $f; : > $f; done",
  "rm -rf objects/??",
  "echo junk | tee packed-refs refs/latest refs/sessions/*/*",
])("a store is mended after `%s`, and later commands can be taken back", async (damage) => {
  await using app = new App({ files: { a: "old" } });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("echo b > b"));
  Bun.spawnSync(["sh", "-c", damage], { cwd: join(app.chantoHome, "history", projectKey(app.project)) });
  await turn(app, session, bash("echo c > c"));
  await turn(app, session, bash("echo new > a"));
  await session.submit("/undo");
  expect(app.read("a")).toBe("old");
  expect(notices(session).filter((text) => text.includes("has been mended"))).toHaveLength(1);
});

test("a damaged copy is not trusted to hold a file that a restore is about to replace", async () => {
  await using app = new App();
  const session = await app.open(BYPASS);
  await turn(app, session, call("Write", { file_path: "a", content: "the only copy" }));
  Bun.spawnSync(["sh", "-c", "for f in copies/*/*; do : > $f; done"], { cwd: join(app.chantoHome, "history") });
  await session.submit("/undo");
  expect(app.exists("a")).toBe(false);
  await session.submit("/redo");
  expect(app.read("a")).toBe("the only copy");
});

test("a restore that cannot be logged is reversed, and a later resume does not finish it", async () => {
  await using app = new App({ files: { a: "old" }, otherwise: "ok" });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("printf new > a"));
  using db = new Database(join(app.chantoHome, "sessions.db"));
  db.run(`CREATE TRIGGER no_room BEFORE INSERT ON entries WHEN NEW.body ->> 'key' LIKE '%redo'
          BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END`);
  expect(await say(session, "/undo")).toContain("disk is full");
  db.run("DROP TRIGGER no_room");
  expect(app.read("a")).toBe("new");
  await session.submit("LATER WORK");
  await session.client.send("close");
  expect(await app.print("next", "-c")).toMatchObject({ code: 0, stderr: "" });
  expect([app.read("a"), app.server.last.userText]).toEqual(["new", expect.stringContaining("LATER WORK")]);
});

test("/redo keeps a /compact that was made in between, and the turns that return follow its summary", async () => {
  await using app = new App({
    script: [`LONG AGO ${"word ".repeat(30_000)}`, "second", "RETURNS", "THE SUMMARY", "ok"],
  });
  const session = await app.open({ attends: [] });
  for (const line of ["one", "two", "three", "/undo", "/compact", "/redo", "four"]) await session.submit(line);
  expect(app.server.last.raw).toMatch(/THE SUMMARY.*three.*RETURNS.*four/s);
  expect(app.server.last.raw).not.toContain("LONG AGO");
});

test("a project that is deleted in mid-session is named as the cause, and works again once it is back", async () => {
  await using app = new App({ files: { a: "a" } });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("echo b > b"));
  rmSync(app.project, { recursive: true });
  await turn(app, session, bash("echo c > c"));
  expect(app.server.last.lastResult).toContain("no longer exists");
  expect(notices(session)).toEqual([expect.stringContaining(`${app.project} no longer exists`)]);
  await turn(app, session, call("Write", { file_path: "d", content: "d" }), bash("cp d e"));
  expect(app.read("e")).toBe("d");
});
