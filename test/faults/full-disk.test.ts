import { expect } from "bun:test";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { App, call, chantoCommand, needs, Running } from "../support/index.ts";

const onSmallDisk = needs("unshare", "mount");
const MOUNT =
  'cp -a "$0" "$0.was" && mount -t tmpfs -o size=8m small "$0" && cp -a "$0.was/." "$0" && cd "$PWD" && exec "$@"';
const BIG = "new ".repeat(3000);

/** Starts Chanto with `folder` on a small disk that only it sees. */
async function start(app, folder) {
  const command = ["unshare", "-rm", "sh", "-c", MOUNT, folder, ...chantoCommand(), "--plain"];
  const running = app.owned.use(new Running(command, { cwd: app.project, env: app.env }));
  const inside = (path) => `/proc/${running.pid}/root${path}`;
  const filler = inside(`${folder}/filler`);
  let marks = 0;
  /** Resolves to what the line showed. */
  async function say(line) {
    running.stdout = running.stderr = "";
    const mark = `/help mark${marks++}`;
    running.send(`${line}\n${mark}`);
    await running.sees(`> ${mark}`);
    return running.stdout + running.stderr;
  }
  await say("hello");
  return {
    say,
    inside,
    read: (name) => readFileSync(inside(app.path(name)), "utf8"),
    fill: () => void Bun.spawnSync(["cp", "/dev/zero", filler]),
    free: () => rmSync(filler),
  };
}

const options = { otherwise: "ok", config: 'mode = "bypassPermissions"' };

onSmallDisk("a full home stops a turn and a rewind at once, and both work when there is room again", async () => {
  await using app = new App(options);
  const { say, inside, read, fill, free } = await start(app, app.home);
  app.server.script.push(call("Write", { file_path: "a", content: BIG }), () => {
    fill();
    return call("Write", { file_path: "b", content: BIG });
  });
  expect(await say("write")).toContain("Free some disk space");
  expect(app.exists("b")).toBe(false);
  expect(await say("/undo")).toMatch(/is\s+full|no\s+space/i);
  expect(read("a")).toBe(BIG);
  // Half a frame at the end would be reported as damage by the next start.
  expect((readFileSync(inside(`${app.chantoHome}/sessions.db-wal`)).length - 32) % 4120).toBe(0);
  free();
  expect(await say("/undo")).toContain("1 file deleted: a");
  expect(await say("more")).toContain("ok");
});

onSmallDisk("a full project leaves files whole through an edit and a rewind, which can be tried again", async () => {
  const old = "old ".repeat(3000);
  await using app = new App({ ...options, files: { a: old } });
  const { say, inside, read, fill, free } = await start(app, app.project);
  app.server.script.push(call("Read", { file_path: "a" }), call("Write", { file_path: "a", content: BIG }), () => {
    fill();
    return call("Write", { file_path: "a", content: "third ".repeat(3000) });
  });
  await say("write");
  expect(app.server.last.lastResult).toContain("No file was changed");
  expect(await say("/undo")).toContain("Not restored, as the disk is full: a");
  expect([read("a"), readdirSync(inside(app.project)).sort()]).toEqual([BIG, ["a", "filler"]]);
  free();
  await say("/redo\n/undo");
  expect(read("a")).toBe(old);
});
