import { expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { call, chantoCommand, eventually, needs, stallAfter } from "../support/index.ts";
import { openTerminal, terminalWith } from "../support/terminal.ts";
import { isAlive, RunsApp, write } from "./support.ts";

const edit = (old_string: string, new_string: string) => [
  call("Read", { file_path: "a.txt" }),
  call("Edit", { file_path: "a.txt", old_string, new_string }),
];

test("a run works in its own worktree, and apply brings its commits over once", async () => {
  await using app = new RunsApp({ script: [write("b.txt", "new\n"), "Added b."], models: ["scripted", "other"] });
  const id = await app.background("add b", "-m", "other");
  const run = await app.reaches(id, "done");
  expect(app.server.last.model).toBe("other");
  expect(app.git("status", "--porcelain")).toBe("");
  expect(app.git("log", "-1", "--format=%an %s", `chanto/run/${id}`)).toBe("Chanto add b");
  expect(statSync(join(app.chantoHome, "runs", id)).mode & 0o777).toBe(0o700);
  expect(await app.says("runs")).toMatch(new RegExp(`${id}\\s+done.*add b`));
  expect(await app.says("runs", "show", id.slice(0, 4))).toMatch(/Added b\.[\s\S]*b\.txt \| 1 \+/);

  app.write({ "c.txt": "mine\n" });
  app.git("add", "c.txt");
  app.git("commit", "-m", "Mine");
  expect(await app.says("runs", "apply", id)).toContain("on your branch");
  expect(app.git("log", "--format=%s")).toBe("add b\nMine\nStart");
  expect(await app.says("runs", "apply", id)).toContain("no changes that you lack");
  await app.run(["runs", "rm", id]);
  expect([existsSync(run.worktree.path), app.git("branch", "--format=%(refname:short)"), app.runs]).toEqual([
    false,
    "main",
    [],
  ]);
});

test("uncommitted files go along, stay as they were, and take the result as a patch", async () => {
  await using app = new RunsApp({ script: [...edit("two", "three"), "Done."] });
  app.write({ "a.txt": "two\n", "staged.txt": "s\n", "loose.txt": "l\n" });
  app.git("add", "staged.txt");
  const before = app.git("status", "--porcelain");
  const id = await app.background("count on");
  const { worktree } = await app.reaches(id, "done");
  expect(app.git("show", `${worktree.base}:loose.txt`)).toBe("l");
  expect([app.git("status", "--porcelain"), app.read("a.txt")]).toEqual([before, "two\n"]);
  expect(await app.says("runs", "apply", id)).toContain("uncommitted");
  expect([app.git("status", "--porcelain"), app.read("a.txt")]).toEqual([before, "three\n"]);
});

test("an apply that conflicts changes nothing, and rm keeps the work", async () => {
  await using app = new RunsApp({ script: [write("b.txt", "b\n"), ...edit("one", "theirs"), "Done."] });
  const id = await app.background("change a");
  await app.reaches(id, "done");
  const state = () => [
    app.git("status", "--porcelain"),
    app.git("for-each-ref"),
    app.git("worktree", "list"),
    app.read("a.txt"),
  ];
  app.write({ "a.txt": "mine\n" });
  for (const commits of [false, true]) {
    if (commits) app.git("commit", "-am", "Mine");
    const before = state();
    const { code, stderr } = await app.run(["runs", "apply", id]);
    expect([code, state()]).toEqual([1, before]);
    expect(stderr).toContain("conflict in a.txt");
  }
  expect(await app.says("runs", "rm", id)).toContain("stays on the branch");
  expect(app.git("show", `chanto/run/${id}:a.txt`)).toBe("theirs");
});

test("a killed worker shows as interrupted, and resumes with its conversation and files", async () => {
  await using app = new RunsApp({
    script: [write("b.txt", "b\n"), stallAfter("Half"), write("c.txt", "c\n"), "All done."],
  });
  const id = await app.background("write two files");
  await app.server.request(1);
  const { pid = Number.NaN } = app.record(id);
  process.kill(pid, "SIGKILL");
  await eventually(() => !isAlive(pid));
  expect(await app.says("runs")).toContain("interrupted");
  await app.run(["runs", "resume", id]);
  expect((await app.reaches(id, "done")).report).toBe("All done.");
  expect(app.server.last.raw).toMatch(/write two files.*b\.txt.*cut off/);
  expect(app.git("ls-tree", "--name-only", `chanto/run/${id}`)).toBe("a.txt\nb.txt\nc.txt");
});

test("runs past max_parallel wait their turn, and stop ends a run with its commands", async () => {
  const script = [call("Bash", { command: "echo $$ > pid; exec sleep 300" }), "Second."];
  await using app = new RunsApp({ script, background: "verify = false\nmax_parallel = 1" });
  const first = await app.background("one", "--mode", "bypassPermissions", "--sandbox", "danger-full-access");
  const file = join(app.record(first).worktree.path, "pid");
  const pid = await eventually(() => existsSync(file) && Number(readFileSync(file, "utf8")));
  const second = await app.background("two");
  await eventually(() => existsSync(join(app.chantoHome, "runs", second, "socket")));
  expect([app.record(second).state, app.server.requests.length]).toEqual(["queued", 1]);
  expect(await app.says("runs", "rm", first)).toContain("has not ended");
  expect(await app.says("runs", "stop", first)).toContain("cancelled");
  expect(isAlive(Number(pid))).toBe(false);
  expect((await app.reaches(second, "done")).report).toBe("Second.");
});

test("waiting is not working: an approval times out and the run goes on, until its time is up", async () => {
  const told: string[] = [];
  const hear = async (request: Request) => new Response(`${told.push(await request.text())}`);
  await using app = new RunsApp({
    script: [call("Bash", { command: "touch x" }), stallAfter()],
    routes: { "/hook": hear },
    config: ({ origin }) => `[notify]\ndesktop = false\nwebhook = "${origin}/hook"`,
    background: "verify = false\nallow_sandboxed_commands = false\nmax_minutes = 0.05\ninput_timeout_minutes = 0.06",
  });
  const id = await app.background("private task");
  expect((await app.reaches(id, "needs-input")).question).toContain("touch x");
  expect((await app.reaches(id, "failed")).problem).toContain("max_minutes");
  expect(app.server.last.raw).toContain("Nobody approved");
  expect(told.map((text) => JSON.parse(text))).toEqual([
    { id, state: "needs-input", verdict: null, link: `chanto attach ${id}` },
    { id, state: "failed", verdict: null, link: `chanto runs show ${id}` },
  ]);
}, 60_000);

needs("bwrap")("sandboxed commands need no approval and can commit, unless a rule asks", async () => {
  const command = "echo b > b.txt && git add b.txt && git -c user.name=A -c user.email=a@example.com commit -qm Own";
  await using app = new RunsApp({ script: [call("Bash", { command }), call("Bash", { command: "touch y" })] });
  app.write({ ".gitignore": ".claude\n", ".claude/settings.local.json": '{"permissions":{"ask":["Bash(touch:*)"]}}' });
  const id = await app.background("commit");
  expect((await app.reaches(id, "needs-input")).question).toContain("touch y");
  expect(app.git("log", "-1", "--format=%s", `chanto/run/${id}`)).toBe("Own");
});

test("attach shows the waiting approval; ctrl+c leaves it open, and an answer finishes the run", async () => {
  await using app = new RunsApp({ script: [write("b.txt", "b\n"), "Written."] });
  const id = await app.background("add b", "--mode", "default");
  await app.reaches(id, "needs-input");
  for (const flags of [["--plain"], []]) {
    const terminal = terminalWith(app, [...chantoCommand(), ...flags, "attach", id]);
    await terminal.sees("Yes, and accept");
    terminal.press("ctrl+c");
    expect(await terminal.exited()).toBe(0);
    expect(terminal.screen).toContain(`Run ${id}: needs-input`);
  }
  const terminal = await openTerminal(app, ["attach", id]);
  await terminal.asked("Yes, and accept");
  terminal.press("enter");
  expect(await terminal.exited()).toBe(0);
  expect(terminal.screen).toMatch(new RegExp(`Written\\.[\\s\\S]*Run ${id}: done`));
  expect(terminal.screen).not.toContain("chanto -r");
});

test("&task starts a run, and /runs attach asks its questions in the session", async () => {
  await using app = new RunsApp({
    script: [write("b.txt", "b\n"), "Written."],
    background: 'verify = false\nmode = "default"',
  });
  const terminal = await openTerminal(app);
  terminal.send("&add b");
  await terminal.sees("Started run");
  const id = app.runs[0]?.id;
  terminal.send(`/runs attach ${id}`);
  await terminal.asked(new RegExp(`Run ${id}: .*\\?`));
  terminal.press("enter");
  await terminal.sees(`Run ${id}: done`);
});

test("/background hands a turn in progress to a run and frees the terminal", async () => {
  await using app = new RunsApp({
    script: [write("b.txt", "b\n"), stallAfter("Half"), write("c.txt", "c\n"), "Finished."],
  });
  const terminal = await openTerminal(app, ["--mode", "acceptEdits", "two files"]);
  await terminal.sees("Half");
  terminal.send("/background");
  expect(await terminal.exited()).toBe(0);
  const [, id = ""] = /chanto attach (\w+)/.exec(terminal.screen) ?? [];
  await app.reaches(id, "done");
  expect(app.server.last.raw).toMatch(/two files.*Carry on/);
  expect([app.git("ls-tree", "--name-only", `chanto/run/${id}`), app.exists("c.txt")]).toEqual([
    "a.txt\nb.txt\nc.txt",
    false,
  ]);
});

test("apply --pr pushes the run's commits without the uncommitted files that it started from", async () => {
  await using app = new RunsApp({ script: [write("b.txt", "b\n"), "Added."] });
  app.write({ "notes.txt": "private\n", "../bin/gh": '#!/bin/sh\necho "gh $* $(cat)"\n' });
  app.git("init", "--quiet", "--bare", "../remote.git");
  app.git("remote", "add", "origin", "../remote.git");
  const id = await app.background("add b");
  await app.reaches(id, "done");
  expect(await app.says("runs", "apply", "--pr", id)).toContain(
    `--head=chanto/run/${id} --title=add b --body-file=- --base=main Added.`,
  );
  expect(app.git("-C", "../remote.git", "log", "--all", "--name-only", "--format=")).toBe("b.txt\na.txt");
});

test("what cannot work is refused before anything starts", async () => {
  await using app = new RunsApp({
    git: false,
    files: { ".chanto/config.toml": '[background]\nmode = "bypassPermissions"\n' },
  });
  expect(await app.says("--trust", "--bg", "x")).toMatch(/cannot set bypass mode[\s\S]*at least one commit/);
  expect((await app.run(["--bg"])).code).toBe(2);
  expect((await app.run(["--bg", "-c", "x"])).code).toBe(2);
  expect(await app.says("attach", "../x")).toContain("There is no run");
  expect(app.runs).toEqual([]);
});

test("a refusal holds the run for whoever is attached, and what they type next steers it", async () => {
  await using app = new RunsApp({ script: [write("b.txt", "b\n"), "Left it."] });
  const id = await app.background("add b", "--mode", "default");
  const terminal = await openTerminal(app, ["attach", id]);
  await terminal.asked("Yes, and accept");
  terminal.press("esc");
  await eventually(() => app.record(id).question?.includes("What next"));
  terminal.send("leave it then");
  expect(await terminal.exited()).toBe(0);
  expect([app.record(id).report, app.server.last.userText]).toEqual([
    "Left it.",
    expect.stringContaining("leave it then"),
  ]);
});

test("a run stops at its cost, gets a new allowance when resumed, and records what the checks said", async () => {
  const dear = (name: string) => ({ ...write(name, "x\n"), usage: { input: 10, output: 10_000 } });
  await using app = new RunsApp({
    files: { Makefile: "test:\n\ttest -f b.txt && echo 1 passed in 0.01s\n" },
    script: [dear("b.txt"), "Done."],
    config: ({ provider }) => `[pricing."${provider}/scripted"]\ninput = 0\noutput = 300`,
    background: "",
  });
  const id = await app.background("add b");
  expect((await app.reaches(id, "failed")).problem).toContain("max_cost_usd");
  await app.run(["runs", "resume", id]);
  expect(await app.reaches(id, "done")).toMatchObject({
    verdict: "verified",
    checks: expect.stringContaining("make test"),
  });
});
