import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { App, call, stallAfter } from "../support/index.ts";

const EDITS = { overrides: { mode: "acceptEdits" } };
const edit = call("Edit", { file_path: "a.txt", old_string: "theirs", new_string: "ours" });

/** Leaves another process at work, with a.txt just written. */
async function withPeer(app, env) {
  app.server.script.push(call("Write", { file_path: "a.txt", content: "theirs" }), stallAfter(""));
  const peer = app.start(["-p", "a private task", "--mode", "acceptEdits"], { env });
  void peer.end();
  await app.server.request(1);
  return peer;
}

test("a peer's files are told, its task is kept from the model, and an edit stops once", async () => {
  await using app = new App({ otherwise: "ok" });
  const peer = await withPeer(app);
  const session = await app.open(EDITS);
  app.server.script.push(call("Read", { file_path: "a.txt" }), edit, edit);
  await session.submit("go");
  const { userText, results, raw } = app.server.last;
  expect(userText).toMatch(/Other sessions.*\n- \w{8}: a\.txt/);
  expect(raw).not.toContain("private task");
  expect(results[1].text).toMatch(/Session \w{8}, which is still open, changed a\.txt just now/);
  expect(app.read("a.txt")).toBe("ours");
  await session.submit("/peers");
  expect(session.views.at(-1).rows.map((row) => row.slice(3))).toEqual([["a private task", "a.txt"]]);

  await peer.kill("SIGKILL");
  await session.submit("again");
  expect(app.server.last.userText).toContain("No other session is open");
  await session.close();
  const folder = join(app.chantoHome, "presence");
  expect(readdirSync(folder).flatMap((project) => readdirSync(join(folder, project)))).toEqual([]);
});

test("CHANTO_NO_PRESENCE shares nothing", async () => {
  await using app = new App({ otherwise: "ok" });
  await withPeer(app, { CHANTO_NO_PRESENCE: "1" });
  await (await app.open()).submit("go");
  expect(app.server.last.userText).not.toContain("Other sessions");
});

test("a session that is not saved reads nothing", async () => {
  await using app = new App({ otherwise: "ok" });
  await withPeer(app);
  await (await app.open({ ephemeral: true })).submit("go");
  expect(app.server.last.userText).not.toContain("Other sessions");
});

test("a home that takes no record costs nothing else", async () => {
  await using app = new App({
    homeFiles: { ".chanto/presence": "not a folder" },
    script: [call("Write", { file_path: "a.txt", content: "x" }), "ok"],
  });
  const session = await app.open(EDITS);
  expect((await session.submit("go")).outcome).toBe("completed");
  expect([app.read("a.txt"), session.notices]).toEqual(["x", []]);
});

test("a file that a peer's command changed counts as edited", async () => {
  await using app = new App({ script: [call("Bash", { command: "echo theirs > a.txt" }), "done"], otherwise: "ok" });
  const peer = await app.open({ overrides: { mode: "bypassPermissions" } });
  await peer.submit("write it");
  await app.print("go");
  expect(app.server.last.userText).toMatch(/Other sessions.*\n- \w{8}: a\.txt/);
});
