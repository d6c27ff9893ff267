import { expect, test } from "bun:test";
import { existsSync, linkSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { History } from "../../src/workspace/checkpoints/history.ts";
import { App, call, eventually } from "../support/index.ts";
import { BYPASS, bash, say, treeOf, turn } from "./support.ts";

const idOf = async (session) => (await session.client.snapshot()).status.sessionId;

test("undo never writes through a hard link that a command made, and keeps one that was there", async () => {
  await using app = new App({ files: { a: "a", b: "precious", c: "c" } });
  linkSync(app.path("c"), join(app.home, "c"));
  const before = treeOf(app.project);
  const session = await app.open(BYPASS);
  await turn(app, session, bash("ln -f b a; echo more >> c"));
  await session.submit("/undo");
  expect(treeOf(app.project)).toEqual(before);
  expect(statSync(app.path("c")).ino).toBe(statSync(join(app.home, "c")).ino);
});

test.each(["/undo", "/rewind 1 code --all"])("%s keeps a file that was un-ignored and rewritten", async (command) => {
  await using app = new App({
    files: { "sub/.gitignore": "*data\n", "sub/data": "precious", ".gitignore": ":*", ":x": "x" },
  });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("rm .gitignore sub/.gitignore; sed -i s/p/P/ sub/data :x; touch made"));
  expect(await say(session, command)).toMatch(/ignored or too large.*sub\/data/);
  expect(Object.keys(treeOf(app.project)).sort()).toEqual([".gitignore", ":x", "sub/.gitignore", "sub/data"]);
});

test("odd names, a change of case and a read-only file come back", async () => {
  const names = ["a\nb", "-rf", ":(top)x", "__proto__", "constructor", "*", " x ", "a\\b", '"q"', "git~1", "Case"];
  await using app = new App({ files: Object.fromEntries(names.map((name) => [`d/${name}`, name])) });
  app.write(
    Object.fromEntries([
      ["constructor", "c"],
      ["locked", "l"],
    ]),
  );
  const session = await app.open(BYPASS);
  await turn(app, session, bash("chmod 444 locked"));
  const before = treeOf(app.project);
  await turn(
    app,
    session,
    bash("mv d/Case case; rm -r d; mkdir d; mv case d; echo > constructor; sed -i s/l/m/ locked; echo x > .gitignore"),
  );
  await session.submit("/undo");
  expect(treeOf(app.project)).toEqual(before);
});

test("a file that could not be restored can be tried again", async () => {
  await using app = new App({ files: { "dir/a": "a" } });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("rm -r dir"));
  symlinkSync(app.home, app.path("dir"));
  expect(await say(session, "/rewind 1 code")).toContain("Not restored");
  rmSync(app.path("dir"));
  await session.submit("/rewind 1 code");
  expect(treeOf(app.project)).toEqual({ "dir/a": "644 a" });
});

test("a file that is edited while the question is open stays, also through /redo", async () => {
  await using app = new App({ files: { a: "start\n", b: "start\n" } });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("echo agent | tee a b"));
  app.write({ a: "user\n" });
  session.answers.push({
    get values() {
      app.write({ a: "newer\n", b: "newer\n" });
      return ["restore"];
    },
  });
  expect(await say(session, "/undo")).toContain("changed again meanwhile");
  expect(await say(session, "/redo")).toContain("No file changed");
  expect(treeOf(app.project)).toEqual({ a: "644 newer\n", b: "644 newer\n" });
});

test("a !command and /cd between /undo and /redo are kept", async () => {
  await using app = new App({ files: { "sub/a": "a" }, homeFiles: { "other/": "" } });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("echo b > sub/a; cd sub"));
  for (const command of ["/undo", "!echo mine | tee mine", `/cd ${app.home}/other`, "/redo"])
    await session.submit(command);
  expect(treeOf(app.project)).toEqual({ "sub/a": "644 b\n", mine: "644 mine\n" });
  await turn(app, session, bash("touch here"));
  expect(app.server.last.raw).toContain("echo mine");
  expect(existsSync(join(app.home, "other/here"))).toBe(true);
});

test("after /cd and /undo, commands run in the new project", async () => {
  await using app = new App({ files: { "sub/a": "a" }, homeFiles: { "other/": "" } });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("cd sub"));
  await turn(app, session, bash("echo b > a"));
  for (const command of [`/cd ${app.home}/other`, "/undo"]) await session.submit(command);
  await turn(app, session, bash("touch here"));
  expect(treeOf(app.project)).toEqual({ "sub/a": "644 a" });
});

test("/redo in a fork of a rewound session changes nothing, and names the original", async () => {
  await using app = new App();
  const session = await app.open(BYPASS);
  await turn(app, session);
  await turn(app, session, bash("touch made"));
  const original = await idOf(session);
  session.answers.push({ values: ["now"] });
  for (const command of ["/undo", "/fork"]) await session.submit(command);
  expect(await say(session, "/redo")).toContain("before this fork");
  expect(app.exists("made")).toBe(false);
  for (const command of [`/resume ${original}`, "/redo"]) await session.submit(command);
  expect(app.exists("made")).toBe(true);
});

test("the fork that /resume makes of an open session outlives its parent", async () => {
  await using app = new App({ files: { a: "old" } });
  const [first, second] = [await app.open(BYPASS), await app.open(BYPASS)];
  await turn(app, first, bash("echo new > a"));
  const parent = await idOf(first);
  await second.submit(`/resume ${parent}`);
  await first.close();
  second.answers.push(true);
  expect(await say(second, `/sessions delete ${parent}`)).toContain("deleted");
  await second.submit("/undo");
  expect(app.read("a")).toBe("old");
});

test("nothing is written where a moved project was", async () => {
  await using app = new App({ files: { a: "old" } });
  const first = await app.open(BYPASS);
  await turn(app, first, call("Read", { file_path: "a" }), call("Write", { file_path: "a", content: "new" }));
  const resume = await idOf(first);
  await first.close();
  const cwd = join(app.root, "moved");
  renameSync(app.project, cwd);
  expect(await say(await app.open({ resume, cwd }), "/undo")).toContain("has been moved or deleted");
  expect(existsSync(app.project)).toBe(false);
  mkdirSync(app.project);
});

test("a new session warns of a restore that was killed, until that is settled", async () => {
  const files = Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`f${1000 + n}`, "old"]));
  await using app = new App({ files, script: [bash("for f in f*; do echo new > $f; done"), "ok"], otherwise: "ok" });
  const { session_id } = (await app.print("go", "--dangerously-skip-permissions", "--output-format", "json")).json();
  const running = app.start(["-c", "--plain"]);
  running.send("/undo");
  await eventually(
    () => app.read("f1000") === "old",
    () => "the restore",
  );
  await running.kill("SIGKILL");
  if (app.read("f1599") !== "old") expect((await app.print("hi")).stderr).toContain(`chanto -r ${session_id}`);
  await app.print("hi", "-r", session_id);
  expect(app.read("f1599")).toBe("old");
  expect((await app.print("hi")).stderr).not.toContain("cut short");
});

test("the preview names a background command, even one from an earlier prompt, and what it changed", async () => {
  await using app = new App();
  const session = await app.open(BYPASS);
  const command = `until [ -e ${app.home}/go ]; do sleep 0.02; done; touch built`;
  await turn(app, session, call("Bash", { command, run_in_background: true }));
  await turn(app, session, async () => {
    await session.event("entry", ({ entry }) => entry.key === "checkpoint" && entry.value.jobs);
    await Bun.write(join(app.home, "go"), "");
    await eventually(
      () => app.exists("built"),
      () => "the job",
    );
    return call("Read", { file_path: "built" });
  });
  session.answers.push({ values: ["2"] }, { values: ["both"] });
  await session.submit("/rewind");
  expect(JSON.stringify(session.all("interaction").at(-1))).toMatch(/background command.*until.*changed them: built/);
  expect(app.exists("built")).toBe(true);
});

test("an imported prompt is offered no code to restore", async () => {
  await using app = new App({ otherwise: "ok" });
  await app.print("hello");
  await app.run(["import-session", (await app.run(["share"])).stdout.trim()]);
  const session = await app.open({ continueLatest: true });
  expect(await say(session, "/rewind 1 code")).toContain("imported");
  session.answers.push({ values: ["1"] }, { values: ["conversation"] });
  await session.submit("/rewind");
  expect(
    session
      .all("interaction")
      .at(-1)
      .interaction.options.map(({ value }) => value),
  ).toEqual(["conversation", "branch"]);
});

test("a first snapshot that ran out of time does not hold up the next session, until the limit changes", async () => {
  await using app = new App();
  const limits = { max_file_bytes: 100, max_snapshot_bytes: 100, timeout_ms: 0 };
  const take = (limits) =>
    new History(app.chantoHome).project(app.project).snapshots.take("s", limits, new AbortController().signal);
  await expect(take(limits)).rejects.toThrow(/timeout_ms\)$/);
  await expect(take(limits)).rejects.toThrow("when last tried");
  expect(await take({ ...limits, timeout_ms: 5000 })).toMatch(/^\w{40}$/);
});

test("in a small project, a check sees each kind of change without help from the clock", async () => {
  await using app = new App({ git: true, files: { a: "0", "empty/": "", ".git/info/exclude": "hidden", hidden: "h" } });
  const { snapshots } = new History(app.chantoHome).project(app.project);
  const limits = { max_file_bytes: 100, max_snapshot_bytes: 1000, timeout_ms: 5000 };
  const take = () => snapshots.take("s", limits, new AbortController().signal);
  const changes = [{ a: "1" }, { a: "2" }, { "empty/new": "" }, { ".git/info/exclude": "" }];
  const seen = [await take()];
  for (const files of changes) {
    expect(await take()).toBe(seen.at(-1));
    app.write(files);
    seen.push(await take());
  }
  expect(new Set(seen).size).toBe(changes.length + 1);
});

test("locks that a killed git left in the store stop no snapshot", async () => {
  await using app = new App({ files: { a: "a" } });
  const limits = { max_file_bytes: 100, max_snapshot_bytes: 100, timeout_ms: 5000 };
  const open = () => new History(app.chantoHome).project(app.project);
  const take = () => open().snapshots.take("s", limits, new AbortController().signal);
  for (const lock of ["HEAD.lock", "config.lock"]) await Bun.write(join(open().git.folder, lock), "");
  const snapshot = await take();
  await Bun.write(join(open().git.folder, `refs/sessions/s/${snapshot}.lock`), "");
  expect(await take()).toBe(snapshot);
});
