import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ignoredIn } from "../../src/workspace/worktrees.ts";
import { App, Scratch } from "../support/index.ts";
import { RunsApp, write } from "./support.ts";

const ROT13 = "tr a-z n-za-m";

test("a repository's own filters run once it is trusted, and until then nothing is checked out or committed", async () => {
  await using app = new RunsApp({
    files: { ".gitattributes": "*.vault filter=crypt\n", ".gitignore": "*.log\n", "a.txt": "one\n" },
    script: [write("b.vault", "new\n"), write("out.log", "log\n"), "Done.", write("c.vault", "more\n"), "Done."],
  });
  for (const way of ["clean", "smudge"]) app.git("config", `filter.crypt.${way}`, ROT13);
  app.write({ "a.vault": "plain\n" });
  app.git("add", "a.vault");
  app.git("commit", "-m", "Vault");
  for (const args of [
    ["--bg", "add b"],
    ["-p", "add b", "-w", "fix"],
  ])
    expect(await app.says(...args)).toMatch(/filter\.crypt\.clean[\s\S]*chanto trust/);
  expect(app.git("branch", "--format=%(refname:short)")).toBe("main");

  await app.run(["trust"]);
  const id = await app.background("add b");
  const { worktree } = await app.reaches(id, "done");
  expect(readFileSync(join(worktree.path, "a.vault"), "utf8")).toBe("plain\n");
  expect(app.git("show", `${worktree.branch}:b.vault`)).toBe("arj");
  app.git("commit", "--allow-empty", "-m", "Mine");
  expect(await app.says("runs", "apply", id)).toMatch(/on your branch[\s\S]*git ignores.*out\.log/);
  expect([app.read("b.vault"), app.git("show", "HEAD:b.vault")]).toEqual(["new\n", "arj"]);

  app.write({ "a.txt": "dirty\n" });
  await app.run(["runs", "resume", id, "add c"]);
  await app.reaches(id, "done");
  expect(await app.says("runs", "apply", id)).toContain("uncommitted");
  expect(app.read("c.vault")).toBe("more\n");
}, 60_000);

test("a worktree is kept for a file that git ignores", async () => {
  await using app = new App({
    git: true,
    files: { ".gitignore": "out\n" },
    script: [write("out/r.txt", "r"), "Done."],
  });
  expect((await app.print("report", "-w", "fix", "--mode", "acceptEdits")).stderr).toContain("git ignores: out/");
  expect(app.read(".chanto/worktrees/fix/out/r.txt")).toBe("r");
});

test("caches do not count among the ignored files", async () => {
  await using scratch = new Scratch({ git: true, files: { ".gitignore": "*.pyc\n*.log\n" } });
  scratch.write({ "new/__pycache__/a.pyc": "", ".cache/CACHEDIR.TAG": "", ".cache/.gitignore": "*", "logs/a.log": "" });
  expect(await ignoredIn(scratch.project)).toEqual(["logs/a.log"]);
});
