import { expect, test } from "bun:test";
import { App, call, calls, eventually, stallAfter } from "../support/index.ts";
import { scripts, task } from "./support.ts";

const BYPASS = { trust: true, overrides: { mode: "bypassPermissions" } };
const touch = (name) => call("Bash", { command: `touch ${name}` });
const write = (file_path) => call("Write", { file_path, content: "x" });
const skill = (fields) => ({ ".claude/skills/s/SKILL.md": `---\ndescription: s\n${fields}\n---\nskilled` });

test("what a turn is denied is denied to its subagents, to theirs, and to one that it resumes", async () => {
  await using app = new App({
    config: "[resources]\nmax_agent_depth = 2",
    files: skill("disallowed-tools: Bash(touch:*)"),
    otherwise: scripts({
      go: [
        ...[calls(task("early")), call("Skill", { skill: "s" })],
        ...[calls(task("child"), task("again", { resume: "agent_1" })), "done", calls(task("later"))],
      ],
      early: [touch("before"), "done", touch("resumed")],
      child: [touch("child"), calls(task("nested"))],
      nested: [touch("nested")],
      later: [touch("later")],
    }),
  });
  const session = await app.open(BYPASS);
  expect((await session.submit("go")).denials).toHaveLength(3);
  await session.submit("more");
  expect(["before", "resumed", "child", "nested", "later"].filter((name) => app.exists(name))).toEqual([
    "before",
    "later",
  ]);
});

test("a forked skill's allowed tools stay in its subagent", async () => {
  await using app = new App({
    config: '[permissions]\nallow = ["Skill"]',
    files: skill("context: fork\nallowed-tools: Bash(touch:*)"),
    otherwise: (request) =>
      request.tools.includes("Task")
        ? ([call("Skill", { skill: "s" }), touch("parent")][request.results.length] ?? "done")
        : ([touch("child")][request.results.length] ?? "done"),
  });
  await (await app.open({ trust: true, attends: [] })).submit("go");
  expect([app.exists("child"), app.exists("parent")]).toEqual([true, false]);
});

test("a subagent in a worktree cannot read what is denied in the user's checkout", async () => {
  await using app = new App({
    git: true,
    config: '[permissions]\ndeny = ["Read(./private/**)", "Edit(.chanto/**)"]',
    otherwise: scripts({
      go: [calls(task("look", { isolation: "worktree" }))],
      look: [() => call("Read", { file_path: app.path("private/a.txt") }), write("b.txt")],
    }),
  });
  app.write({ "private/a.txt": "for my eyes" });
  const { denials } = await (await app.open(BYPASS)).submit("go");
  expect(app.server.requests.some(({ raw }) => raw.includes("for my eyes"))).toBe(false);
  expect(denials).toHaveLength(1);
});

test("a read-only agent's own subagents only read, and it cannot resume another's", async () => {
  await using app = new App({
    config: "[resources]\nmax_agent_depth = 2",
    otherwise: scripts({
      go: [calls(task("writer")), calls(task("look", { subagent_type: "Explore" }))],
      writer: [touch("allowed"), "done", touch("resumed")],
      look: [calls(task("nested")), calls(task("again", { resume: "agent_1" }))],
      nested: [touch("nested")],
    }),
  });
  await (await app.open(BYPASS)).submit("go");
  expect(["allowed", "resumed", "nested"].filter((name) => app.exists(name))).toEqual(["allowed"]);
  const results = app.server.requests.map(({ lastResult }) => lastResult).join("\n");
  expect(results).toMatch(/may only read[\s\S]*not yours to resume/);
});

test("/undo does nothing beside a working agent, or stops it and takes back its edits", async () => {
  await using app = new App({
    otherwise: scripts({
      go: [calls(task("edit", { run_in_background: true }))],
      edit: [write("b.txt"), stallAfter()],
    }),
  });
  const session = await app.open(BYPASS);
  await session.submit("go");
  await eventually(() => app.exists("b.txt"));
  session.answers.push(false, false, true);
  for (const [mistake, message] of [
    ["/redo", "nothing to redo"],
    ["/rewind undo", "nothing to redo"],
    ["/rewind 9", "no prompt number 9"],
    ["/rewind 1 cod", "not a part to restore"],
    ["/edit-prompt 9 x", "no prompt number 9"],
    ["/fork --at 9", "no prompt number 9"],
  ])
    expect((await session.submit(mistake)).problem?.message).toContain(message);
  expect((await session.submit("/fork --at 1")).problem?.message).toContain("Still at work");
  expect((await session.submit("/undo")).problem?.message).toContain("Still at work: agent_1 (edit)");
  expect(app.exists("b.txt")).toBe(true);
  await session.submit("/undo");
  expect(app.exists("b.txt")).toBe(false);
  expect((await session.client.snapshot()).status.agents).toEqual([]);
});

test("a read-only agent's refused commands hold no place, and a skill's commands are refused too", async () => {
  await using app = new App({
    config: "[resources]\nmax_parallel_commands = 1",
    files: { ".claude/skills/s/SKILL.md": "---\ndescription: s\n---\n!`touch skill`" },
    otherwise: scripts({
      go: [calls(task("look", { subagent_type: "Explore" })), touch("parent")],
      look: [call("Skill", { skill: "s" }), touch("child")],
    }),
  });
  await (await app.open(BYPASS)).submit("go");
  expect(["skill", "child", "parent"].filter((name) => app.exists(name))).toEqual(["parent"]);
});
