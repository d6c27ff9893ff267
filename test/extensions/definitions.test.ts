import { expect, test } from "bun:test";
import { toDefinition } from "../../src/extensions/agents/definition.ts";
import { parseDocument } from "../../src/extensions/frontmatter.ts";
import { App, writeFiles } from "../support/index.ts";
import { document, shown } from "./support.ts";

const agent = (description: string): string => document(`name: qa\ndescription: ${description}`, "You test.");
const define = (fields: object) =>
  toDefinition({ description: "d", ...fields }, { name: "a", prompt: "p", scope: "user" });

test("an agent from a flag beats a trusted project's, which beats the user's", async () => {
  await using app = new App({
    files: { ".claude/agents/x.md": agent("project") },
    homeFiles: { ".claude/agents/y.md": agent("user") },
  });
  const found = [];
  for (const launch of [{}, { trust: true }, { trust: true, agents: { qa: { description: "flag", prompt: "p" } } }])
    found.push(...(await (await app.open({ attends: [], ...launch })).client.send("extensions")).agents);
  expect(found.filter(({ name }) => name === "qa").map(({ description }) => description)).toEqual([
    "user",
    "project",
    "flag",
  ]);
});

test("an agent's limits never loosen by mistake", () => {
  expect(define({ tools: "Read, Bash(git log:*) Grep" }).tools).toEqual(["Read", "Bash(git log:*)", "Grep"]);
  expect(define({}).tools).toBeUndefined();
  expect(define({ disallowedTools: { Bash: true } }).tools).toEqual([]);
  expect(define({ disallowedTools: "Bash(rm" }).tools).toEqual([]);
  expect(define({ permissionMode: "bypassPermissions" }).permissionMode).toBeUndefined();
  expect(() => define({ maxTurns: "many" })).toThrow("maxTurns");
  expect(() => define({ skills: Array(33).fill("s") })).toThrow("32");
});

test("a description may run over several unquoted lines", () => {
  const description = 'Use when: testing\n<example>\nContext: a bug\nuser: "fix it"\n</example>';
  const { fields } = parseDocument(document(`name: qa\ndescription: ${description}\nTools: Read`, "x"));
  expect(fields).toEqual({ name: "qa", description, tools: "Read" });
});

test("--agents names the definition and the field that is wrong", async () => {
  await using app = new App();
  const { code, stderr } = await app.print("hi", "--agents", '{"qa":{"description":"d"}}');
  expect([code, stderr]).toEqual([2, 'Error: --agents: "qa": it has no prompt.\n']);
});

test("an output style joins the system prompt, and a project's needs trust", async () => {
  await using app = new App({
    files: { ".claude/output-styles/sea.md": document("name: Pirate", "Say arr.") },
    homeFiles: { ".claude/settings.json": '{"outputStyle":"Pirate"}' },
    script: Array(4).fill("ok"),
  });
  const session = await app.open({}, [false]);
  expect(session.notices.join()).toContain('no output style "Pirate"');
  for (const typed of ["hi", "/trust", "hi", "/output-style learning", "/clear", "hi", "/output-style default", "hi"])
    await session.submit(typed);
  expect(app.server.requests.map(({ system }) => /Say arr|TODO\(human\)/.exec(system)?.[0])).toEqual([
    undefined,
    "Say arr",
    "TODO(human)",
    undefined,
  ]);
  expect(await shown(session, "/output-style nope")).toContain("Choose from Pirate, default, Concise");
});

test("/reload picks up a new skill, unless a hook refuses", async () => {
  await using app = new App({
    config: '[[hooks.ConfigChange]]\ncommand = "test ! -e frozen || { echo frozen >&2; exit 2; }"',
    script: ["ok"],
  });
  const session = await app.open();
  writeFiles(app.chantoHome, { "skills/fresh/SKILL.md": "New here" });
  expect(await shown(session, "/reload")).toStartWith("Reloaded: 1 skill,");
  await session.submit("hi");
  expect(app.server.last.userText).toContain("- fresh: New here");
  expect(await shown(session, "/tools")).toMatch(/^Skill\s/m);

  app.write({ frozen: "", ".claude/commands/late.md": "Late" });
  expect(await shown(session, "/reload")).toContain("refused the reload: frozen");
  expect(await shown(session, "/skills")).not.toContain("late");
});

test("check-extensions names each mistake, in an untrusted folder too, and runs nothing", async () => {
  await using app = new App({
    files: {
      ".claude/agents/nameless.md": document("description: d", "x"),
      ".claude/commands/open.md": "---\ndisallowed-tools: Bash\nText",
      ".claude/settings.json": '{"hooks":{"PreToolUze":[{"hooks":[{"type":"command","command":"touch ran"}]}]}}',
      ".claude/commands/clear.md": "!`touch ran`",
      ".claude/commands/rule.md": document("allowed-tools: WebFetch(x/y)", "x"),
    },
  });
  const { code, stderr } = await app.run(["check-extensions"]);
  expect(code).toBe(1);
  for (const part of [
    "5 problems",
    "PreToolUze",
    "a closing ---",
    "nameless.md: it has no name",
    "/clear runs the built-in",
    "WebFetch takes a domain",
  ])
    expect(stderr).toContain(part);
  expect([app.exists("ran"), app.server.hits]).toEqual([false, []]);
});
