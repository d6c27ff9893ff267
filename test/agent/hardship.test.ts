import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { LocalHost } from "../../src/app/host.ts";
import { App, call, LocalSession } from "../support/index.ts";

/** Fails each write of an entry that matches, until it is disposed. */
function failWrites(app, matching: string): Disposable {
  const db = new Database(join(app.chantoHome, "sessions.db"));
  db.run(`CREATE TRIGGER no_room BEFORE INSERT ON entries WHEN ${matching}
          BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END`);
  return {
    [Symbol.dispose]() {
      db.run("DROP TRIGGER no_room");
      db.close();
    },
  };
}

test("a prompt that cannot be saved is handed back, and is not sent", async () => {
  await using app = new App({ otherwise: "ok" });
  const session = await app.open();
  await session.submit("one");
  {
    using _full = failWrites(app, "true");
    expect((await session.submit("two")).problem.message).toContain("disk is full");
  }
  expect(session.all("draft").map(({ text }) => text)).toEqual(["two"]);
  expect(app.server.requests).toHaveLength(1);
  expect((await session.submit("two")).outcome).toBe("completed");
});

test("after a result that cannot be saved no further call runs, and the session carries on later", async () => {
  const write = (file_path) => call("Write", { file_path, content: "x" }).calls;
  await using app = new App({
    script: ["ok", { calls: [...write("a"), ...write("b")] }, "ok"],
    config: 'mode = "acceptEdits"',
  });
  const session = await app.open();
  await session.submit("one");
  {
    using _full = failWrites(app, "NEW.kind = 'result'");
    expect((await session.submit("two")).outcome).toBe("failed");
  }
  expect([app.exists("a"), app.exists("b")]).toEqual([true, false]);
  expect((await session.submit("three")).outcome).toBe("completed");
  expect(app.server.last.results[0].text).toContain("may have run");
});

test("an interrupt takes back a prompt that was typed while the session was starting", async () => {
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "until [ -e go ]; do sleep 0.02; done" }] }] };
  await using app = new App({ otherwise: "ok", homeFiles: { ".claude/settings.json": JSON.stringify({ hooks }) } });
  app.owned.use(app.enter());
  const host = new LocalHost();
  app.owned.defer(() => host.close());
  const session = new LocalSession(await host.open({ cwd: app.project, frontend: "tui", attends: [], overrides: {} }));
  const typed = session.submit("delete everything");
  expect(await session.client.send("interrupt")).toMatchObject([{ content: [{ text: "delete everything" }] }]);
  expect((await typed).outcome).toBe("withdrawn");
  app.write({ go: "" });
  await session.submit("look around");
  expect(app.server.requests.map(({ raw }) => raw.includes("delete everything"))).toEqual([false]);
});
