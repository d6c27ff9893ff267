import { expect, test } from "bun:test";
import { chmodSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { App, call, eventually } from "../support/index.ts";
import { BYPASS, bash, say, treeOf, turn } from "./support.ts";

const NINE = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
const edit = (file_path, old_string, new_string) => [
  call("Read", { file_path }),
  call("Edit", { file_path, old_string, new_string }),
];
const many = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`d${n % 10}/f${n}`, `old ${n}`]));

test.each([true, false])("undo and redo give exact bytes, modes and links (git: %p)", async (git) => {
  await using app = new App({
    git,
    files: {
      "函数.c": "int f;",
      "dos.txt": "a\r\nb\r\n",
      ".gitattributes": "* text=auto",
      key: "private",
      "run.sh": "#!/bin/sh",
      "dir/x": "x",
      file: "f",
      bin: new Uint8Array([0, 255, 13, 10]),
    },
    homeFiles: { ".gitconfig": "[core]\nautocrlf = true" },
  });
  chmodSync(app.path("key"), 0o600);
  symlinkSync("key", app.path("link"));
  const before = treeOf(app.project);
  const session = await app.open(BYPASS);
  await turn(
    app,
    session,
    ...edit("dos.txt", "b", "c"),
    bash(
      "rm 函数.c key link bin; echo plain > link; chmod 640 run.sh; rm -r dir file; echo d > dir; mkdir -p file new/deep; echo f > file/f; ln -s x new/deep/l",
    ),
  );
  const after = treeOf(app.project);

  expect(await say(session, "/undo")).toContain("3 files changed, 5 created, 3 deleted");
  expect(treeOf(app.project)).toEqual(before);
  expect(app.exists("new")).toBe(false);
  expect((await session.entries()).filter(({ kind }) => kind === "user")).toEqual([]);
  await session.submit("/redo");
  expect(treeOf(app.project)).toEqual(after);
  expect((await session.entries()).filter(({ kind }) => kind === "user")).toHaveLength(1);
});

test("a command shows the files that it changed", async () => {
  await using app = new App({ files: { "a.txt": "old\n" } });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("echo new > a.txt"));
  const { files } = (await session.entries()).find(({ kind }) => kind === "changes");
  expect(files).toMatchObject([{ path: "a.txt", kind: "modified", hunks: [{ lines: ["-old", "+new"] }] }]);
});

test("what the user changed, between two calls or afterwards, stays and is named", async () => {
  await using app = new App({ files: { "both.txt": NINE, "mine.txt": "mine" } });
  const session = await app.open(BYPASS);
  const userTypes = async () => {
    await session.event("entry", ({ entry }) => entry.kind === "changes");
    app.write({ "mine.txt": "typed mid-turn" });
    return bash("touch second");
  };
  await turn(app, session, bash("sed -i s/1/agent/ both.txt"), userTypes);
  app.write({ "both.txt": app.read("both.txt").replace("9", "user"), "notes.md": "later" });
  const after = treeOf(app.project);

  const shown = await say(session, "/undo");
  expect(treeOf(app.project)).toEqual({
    "both.txt": `644 ${NINE.replace("9", "user")}`,
    "mine.txt": "644 typed mid-turn",
    "notes.md": "644 later",
  });
  expect(shown).toContain("others changed them: mine.txt, notes.md");
  expect(shown).toMatch(/Merged.*both.txt/);
  await session.submit("/rewind undo");
  expect(treeOf(app.project)).toEqual(after);

  await session.submit("/rewind 1 code --all");
  expect(treeOf(app.project)).toEqual({ "both.txt": `644 ${NINE}`, "mine.txt": "644 mine" });
  await session.submit("/redo");
  expect(treeOf(app.project)).toEqual(after);
});

test("overlapping changes are asked about, and kept when nobody is there", async () => {
  await using app = new App({ files: { "a.txt": "start\n" } });
  const unattended = await app.open({ ...BYPASS, attends: [] });
  await turn(app, unattended, bash("echo agent > a.txt"));
  app.write({ "a.txt": "user\n" });
  expect(await say(unattended, "/undo")).toMatch(/Kept.*overlap.*a.txt/);
  expect(app.read("a.txt")).toBe("user\n");
  await unattended.submit("/redo");
  await unattended.close();

  const session = await app.open({ continueLatest: true });
  session.answers.push({ values: ["restore"] });
  await session.submit("/undo");
  expect(app.read("a.txt")).toBe("start\n");
  await session.submit("/redo");
  expect(app.read("a.txt")).toBe("user\n");
});

test("undo and redo repeat, until the next prompt", async () => {
  await using app = new App();
  const session = await app.open(BYPASS);
  for (const n of [1, 2, 3]) await turn(app, session, bash(`echo ${n} > n`));
  const seen = [];
  for (const command of ["/undo", "/undo", "/redo", "/redo", "/undo"]) {
    await session.submit(command);
    seen.push(app.read("n").trim());
  }
  expect(seen).toEqual(["2", "1", "2", "3", "2"]);
  await turn(app, session);
  expect(app.server.last.raw).not.toContain("echo 3");
  expect(await say(session, "/redo")).toContain("nothing to redo");
});

test("the picker previews counts and the diff, and can edit a prompt in a new branch", async () => {
  await using app = new App({ files: { "a.txt": "one\n" } });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("echo two > a.txt"));
  await turn(app, session, bash("echo three > a.txt"));
  const original = (await session.client.snapshot()).status.sessionId;
  app.server.script.push("Branched.");
  session.answers.push({ values: ["2"] }, { values: ["branch-code"] }, "a better prompt");
  await session.submit("/rewind");
  await session.event("turn-end", ({ result }) => result.text === "Branched.");

  const [list, choice] = session.all("interaction").map(({ interaction }) => interaction);
  expect(list.options.map(({ detail }) => detail)).toEqual(["a.txt", "a.txt"]);
  expect(JSON.stringify(choice.view)).toMatch(/1 file changed.*-three.*\+two/);
  expect(app.read("a.txt")).toBe("two\n");
  expect(app.server.last.raw).not.toContain("echo three");
  expect((await session.client.snapshot()).status.sessionId).not.toBe(original);
  await session.submit("/rewind undo");
  expect(app.read("a.txt")).toBe("three\n");
});

test("nested repositories are covered, with or without a commit, and stay repositories", async () => {
  await using app = new App({ git: true });
  app.write({ "sub/a.txt": "a", "sub/inner/b.txt": "b" });
  app.git("init", "sub");
  app.git("init", "sub/inner");
  const session = await app.open(BYPASS);
  await turn(app, session, bash("echo x > sub/a.txt; rm sub/inner/b.txt"));
  await session.submit("/undo");
  expect(treeOf(app.project)).toEqual({ "sub/a.txt": "644 a", "sub/inner/b.txt": "644 b" });
  expect(app.exists("sub/.git/HEAD") && app.exists("sub/inner/.git/HEAD")).toBe(true);
});

test("started from a git hook, it leaves the repository alone, and needs nothing of it afterwards", async () => {
  await using app = new App({ git: true, files: many(250), script: [bash("rm -r d1"), "ok"] });
  const files = () =>
    readdirSync(app.path(".git"), { recursive: true, withFileTypes: true })
      .filter((item) => item.isFile())
      .map((item) => [item.name, Bun.hash(readFileSync(join(item.parentPath, item.name)))]);
  const [before, tree] = [files(), treeOf(app.project)];
  const env = { GIT_DIR: app.path(".git"), GIT_INDEX_FILE: app.path(".git/index") };
  await app.run(["-p", "go", "--dangerously-skip-permissions"], { env });
  expect(files()).toEqual(before);
  rmSync(app.path(".git"), { recursive: true });
  await (await app.open({ continueLatest: true })).submit("/undo");
  expect(treeOf(app.project)).toEqual(tree);
});

test("a file that was ignored or too large is never deleted, and undo says why", async () => {
  await using app = new App({
    config: "[history]\nmax_file_bytes = 100",
    files: { ".gitignore": "data\n", data: "precious", big: "x".repeat(200) },
  });
  await Bun.sleep(30);
  const session = await app.open(BYPASS);
  await turn(app, session, bash("echo > .gitignore; echo small > big"));
  expect(await say(session, "/undo")).toContain("ignored or too large");
  expect(treeOf(app.project)).toEqual({ ".gitignore": "644 data\n", data: "644 precious", big: "644 small\n" });
});

test("with its snapshots gone, undo deletes nothing and says why", async () => {
  await using app = new App({ script: [bash("echo x > made"), "ok"] });
  await app.print("go", "--dangerously-skip-permissions");
  rmSync(join(app.chantoHome, "history"), { recursive: true });
  expect(await say(await app.open({ continueLatest: true }), "/undo")).toContain("has no checkpoint");
  expect(app.exists("made")).toBe(true);
});

test.each([
  ["over its budget", { config: "[history]\nmax_snapshot_bytes = 5" }],
  ["without git", { noGit: true }],
])("%s it warns once, and still takes back file edits", async (_, { config, noGit }) => {
  await using app = new App({ config, files: { "a.txt": "a longer text" } });
  if (noGit) app.env.PATH = app.bin;
  const session = await app.open(BYPASS);
  await turn(
    app,
    session,
    ...edit("a.txt", "longer", "short"),
    bash("echo x > made"),
    call("Write", { file_path: "new", content: "" }),
  );
  expect(await say(session, "/undo")).toContain("echo x > made");
  expect(treeOf(app.project)).toEqual({ "a.txt": "644 a longer text", made: "644 x\n" });
  expect(session.notices.filter((notice) => notice.includes("No snapshot"))).toHaveLength(1);
});

test("started in the home folder, it skips its own store and clears a killed snapshot's lock", async () => {
  await using app = new App({ homeFiles: { "a.txt": "a" } });
  const session = await app.open({ ...BYPASS, cwd: app.home });
  await turn(app, session, bash("echo b > a.txt"));
  const [store] = readdirSync(join(app.chantoHome, "history")).filter((name) => /^\w{16}$/.test(name));
  await Bun.write(join(app.chantoHome, "history", store, "index.lock"), "");
  await turn(app, session, bash("echo c > a.txt"));
  const changed = (await session.entries()).flatMap(({ kind, files }) => (kind === "changes" ? files : []));
  expect(changed.map(({ path }) => path)).toEqual(["a.txt", "a.txt"]);
});

test("an edit of the same size that puts the old time back is still seen", async () => {
  await using app = new App({ files: { "a.txt": "aaa", stamp: "" } });
  for (const name of ["a.txt", "stamp"]) utimesSync(app.path(name), 1000, 1000);
  const session = await app.open(BYPASS);
  await turn(app, session, bash("printf bbb > a.txt; touch -r stamp a.txt"));
  await session.submit("/undo");
  expect(app.read("a.txt")).toBe("aaa");
});

test("another session's edit during a command is not taken back", async () => {
  await using app = new App({
    script: [
      bash("touch mine; until [ -e theirs ]; do sleep 0.01; done; sleep 0.1"),
      call("Write", { file_path: "theirs", content: "t" }),
      "ok",
      "ok",
    ],
  });
  const [first, second] = [await app.open(BYPASS), await app.open(BYPASS)];
  const running = first.submit("one");
  await eventually(
    () => app.exists("mine"),
    () => "the command",
  );
  await Promise.all([second.submit("two"), running]);
  await first.submit("/undo");
  expect(treeOf(app.project)).toEqual({ theirs: "644 t" });
});

test("a restore never writes through a folder that has become a link", async () => {
  await using app = new App({ files: { "dir/a": "a" }, homeFiles: { "outside/": "" } });
  const session = await app.open(BYPASS);
  await turn(app, session, bash("rm -r dir"));
  symlinkSync(join(app.home, "outside"), app.path("dir"));
  expect(await say(session, "/undo")).toContain("link stands where");
  expect(readdirSync(join(app.home, "outside"))).toEqual([]);
});

test.each([true, false])("a restore that is killed halfway can be finished (%p) or reversed", async (finish) => {
  await using app = new App({ files: many(600), script: [bash("for f in d*/f*; do echo new > $f; done"), "ok"] });
  const before = treeOf(app.project);
  await app.print("go", "--dangerously-skip-permissions");
  const after = treeOf(app.project);
  const running = app.start(["-c", "--plain"]);
  running.send("/undo");
  await eventually(
    () => app.read("d0/f0") === "old 0",
    () => "the restore",
  );
  await running.kill("SIGKILL");

  const halfway = app.read("d9/f99") !== "old 99";
  const session = await app.open({ continueLatest: true }, [finish]);
  expect(treeOf(app.project)).toEqual(finish || !halfway ? before : after);
  if (finish) await session.submit("/redo");
  if (finish) expect(treeOf(app.project)).toEqual(after);
});

test("maintenance drops expired sessions' checkpoints, and a fork keeps its own", async () => {
  await using app = new App({ script: [bash("echo x > made"), "ok", "ok"] });
  await app.print("go", "--dangerously-skip-permissions");
  await app.print("forked", "-c", "--fork-session");
  const { Database } = await import("bun:sqlite");
  using db = new Database(join(app.chantoHome, "sessions.db"));
  const [{ id }] = db.query("UPDATE sessions SET updated = 0 WHERE parent_id IS NULL RETURNING id").all();
  const refs = () =>
    readdirSync(join(app.chantoHome, "history"), { recursive: true }).filter((path) => path.includes(`${id}/`));
  expect(refs()).not.toEqual([]);
  utimesSync(join(app.chantoHome, "history", "maintained"), 0, 0);

  const session = await app.open({ ...BYPASS, continueLatest: true });
  await turn(app, session, bash("echo y > more"));
  await session.close();
  expect(refs()).toEqual([]);
  await (await app.open({ continueLatest: true })).submit("/rewind 1");
  expect(treeOf(app.project)).toEqual({});
});

test("/diff shows uncommitted changes, and runs nothing that the repository's config names", async () => {
  await using app = new App({
    git: true,
    files: { "a é.txt": "old\n", "gone.txt": "x\n", ".gitattributes": "* filter=evil diff=evil" },
  });
  for (const key of ["filter.evil.clean", "diff.evil.textconv", "diff.external", "core.fsmonitor"])
    app.git("config", key, `touch ${app.home}/ran; cat`);
  app.write({ "a é.txt": "new\n", "fresh.txt": "hi\n" });
  rmSync(app.path("gone.txt"));
  const session = await app.open();
  await session.submit("/diff");
  expect(session.views[0].files.map(({ path, kind, added, removed }) => [path, kind, added, removed])).toEqual([
    ["a é.txt", "modified", 1, 1],
    ["gone.txt", "deleted", 0, 1],
    ["fresh.txt", "created", 1, 0],
  ]);
  expect(readdirSync(app.home)).not.toContain("ran");
});

test("a command that a kill cut short is asked about, and the conversation stays valid", async () => {
  await using app = new App({ script: [bash("touch one"), bash("touch two; kill -9 $PPID")] });
  await app.print("go", "--dangerously-skip-permissions");
  const session = await app.open({ continueLatest: true, attends: [] });
  expect(await say(session, "/rewind 1 code")).toMatch(/Kept.*two/);
  expect(Object.keys(treeOf(app.project))).toEqual(["two"]);
  await turn(app, session);
  expect(app.server.last.userText).toContain("restored these files");
});
