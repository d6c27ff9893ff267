import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { App, call, stallAfter } from "../support/index.ts";
import { write } from "./support.ts";

const branches = (app: App) => app.git("branch", "--format=%(refname:short)");

test("a worktree with changes is kept and taken up again, and removed once they are merged", async () => {
  await using app = new App({ git: true, script: [write("b.txt", "b\n"), "Done."], otherwise: "Fine." });
  const { stderr } = await app.print("add b", "-w", "fix", "--mode", "acceptEdits");
  expect(stderr).toMatch(/Review:[\s\S]*git merge chanto\/fix[\s\S]*Discard:/);
  expect([app.git("status", "--porcelain"), app.exists("b.txt")]).toEqual(["", false]);
  app.git("-C", ".chanto/worktrees/fix", "add", "b.txt");
  app.git("-C", ".chanto/worktrees/fix", "commit", "-m", "B");
  expect((await app.print("again", "-w", "fix", "-c")).stderr).toContain("chanto/fix");
  expect(app.server.last.raw).toContain("add b");
  app.git("merge", "chanto/fix");
  expect((await app.print("once more", "-w", "fix")).stderr).toBe("");
  expect([branches(app), app.exists(".chanto/worktrees/fix")]).toEqual(["main", false]);
});

test("one session has a worktree at a time, and a signal leaves no unchanged one behind", async () => {
  await using app = new App({ git: true, script: [stallAfter()] });
  const running = app.start(["-p", "wait", "-w", "one"]);
  running.end();
  await app.server.request(0);
  expect((await app.print("me too", "-w", "one")).stderr).toContain("Another session");
  expect((await app.print("x", "-w", "../out")).code).toBe(2);
  expect((await running.kill()).code).toBe(143);
  expect([branches(app), app.exists(".chanto/worktrees/one")]).toEqual(["main", false]);
});

test("the project's trust and ignored settings hold in its worktree", async () => {
  const files = { ".gitignore": ".claude\n", ".claude/settings.local.json": '{"permissions":{"allow":["Edit"]}}' };
  await using app = new App({ git: true, files, script: [write("b.txt", "b\n"), "Done."] });
  await app.run(["trust"]);
  await app.print("add b", "-w", "fix");
  expect(app.read(".chanto/worktrees/fix/b.txt")).toBe("b\n");
});

const hooks = (create: string) => ({
  ".claude/settings.json": JSON.stringify({
    hooks: {
      WorktreeCreate: [{ hooks: [{ type: "command", command: create }] }],
      WorktreeRemove: [{ hooks: [{ type: "command", command: 'grep -q worktree_path && rmdir "$HOME/copy"' }] }],
    },
  }),
});

test("hooks make and remove a worktree without git, but never one with changes", async () => {
  const task = call("Task", { description: "d", prompt: "p", isolation: "worktree" });
  const script = ["Nothing.", task, "Looked.", "Over.", write("b.txt", "b\n"), "Done."];
  await using app = new App({ homeFiles: hooks('mkdir "$HOME/copy"; echo made; echo "$HOME/copy"'), script });
  const copy = join(app.home, "copy");
  await app.print("look", "-w");
  expect([app.server.last.raw.includes(copy), existsSync(copy)]).toEqual([true, false]);
  await app.print("delegate");
  expect([app.server.requests[2]?.raw.includes(copy), existsSync(copy)]).toEqual([true, false]);
  expect((await app.print("add b", "-w", "--mode", "acceptEdits")).stderr).toContain(copy);
  expect(existsSync(join(copy, "b.txt"))).toBe(true);
});

test("a worktree that cannot be looked through is kept, and its agent's report still arrives", async () => {
  // Not even root can walk a path this long.
  const deep = `for level in $(seq 30); do mkdir ${"d".repeat(200)} && cd -P ${"d".repeat(200)}; done`;
  const task = call("Task", { description: "d", prompt: "p", isolation: "worktree" });
  const script = [task, call("Bash", { command: `(${deep})` }), "Dug deep.", "Over."];
  await using app = new App({ homeFiles: hooks('mkdir "$HOME/copy"; echo "$HOME/copy"'), script });
  const copy = join(app.home, "copy");
  await app.print("delegate", "--dangerously-skip-permissions");
  const kept = existsSync(copy);
  Bun.spawnSync(["rm", "-rf", copy]);
  expect(app.server.last.lastResult).toStartWith(`Dug deep.\n\nThe worktree ${copy} was kept`);
  expect(kept).toBe(true);
});

test("a WorktreeCreate hook that fails stops the session from starting", async () => {
  await using app = new App({ git: true, homeFiles: hooks("echo no space >&2; exit 1") });
  const { code, stderr } = await app.print("look", "-w");
  expect([code, app.server.requests.length]).toEqual([1, 0]);
  expect(stderr).toContain("no space");
});

test("a session that is resumed with --worktree moves into it", async () => {
  await using app = new App({ git: true, script: ["Hello.", write("b.txt", "b\n"), "Done."] });
  await app.print("hello", "--name", "talk");
  await app.print("add b", "-r", "talk", "-w", "fix", "--mode", "acceptEdits");
  expect([app.exists("b.txt"), app.exists(".chanto/worktrees/fix/b.txt")]).toEqual([false, true]);
});
