import { expect, test } from "bun:test";
import { parseReview } from "../../src/features/skills/bundled/review.ts";
import { App, calls } from "../support/index.ts";
import { shown } from "./support.ts";

const lastPrompt = (app: App): string => app.server.last.messages.at(-1)?.text ?? "";

test("a review's words are parsed in any order", () => {
  expect(parseReview(["--fix", "ULTRA", "--max-findings=all", "high", "--comment"])).toEqual({
    level: "max",
    maxFindings: "all",
    fix: true,
    comment: true,
    target: "high",
  });
  expect(() => parseReview(["--max-findings", "0"])).toThrow("above 0");
  expect(() => parseReview(["--fixx"])).toThrow("no flag --fixx");
});

test("a review starts at the session's effort, then remembers the level and limit but not --fix", async () => {
  await using app = new App({ config: 'effort = "xhigh"', script: Array(4).fill("ok") });
  const session = await app.open({ frontend: "print" });
  const seen = [];
  for (const typed of [
    "/review",
    "/code-review low --max-findings 2 --fix",
    "/review",
    "/review --max-findings default",
  ]) {
    await session.submit(typed);
    seen.push(
      lastPrompt(app)
        .match(/Level: \w+|at most \d+|Change no files/g)
        ?.join(),
    );
  }
  expect(seen).toEqual([
    "Level: xhigh,at most 20,Change no files",
    "Level: low,at most 2",
    "Level: low,at most 2,Change no files",
    "Level: low,at most 3,Change no files",
  ]);
  expect(app.server.last.tools).not.toContain("Skill");
});

test("the user's own command replaces a bundled one, but /review stays", async () => {
  await using app = new App({
    homeFiles: { ".claude/commands/code-review.md": "My way", ".claude/commands/review.md": "Mine too" },
    script: ["ok", "ok"],
  });
  const session = await app.open({ frontend: "print" });
  await session.submit("/code-review");
  expect(lastPrompt(app)).toEndWith("My way");
  await session.submit("/review");
  expect(lastPrompt(app)).toContain("Level: medium");
});

test("the tally counts what ran and has no rule, and /debug brings the session's log", async () => {
  const commands = ["ls", "kubectl get pods", "kubectl get nodes | wc -l", "mytool x", "rm -r x"];
  await using app = new App({
    config: 'mode = "bypassPermissions"\n[permissions]\nallow = ["Bash(mytool:*)"]\ndeny = ["Bash(rm:*)"]',
    script: [calls(...commands.map((command): Parameters<typeof calls>[0] => ["Bash", { command }])), "ok", "ok", "ok"],
  });
  app.write({ [`${app.bin}/kubectl`]: "#!/bin/sh\n" });
  const session = await app.open();
  expect(await shown(session, "/fewer-permission-prompts")).toContain("no commands");
  await session.submit("go");
  await session.submit("/debug it hangs");
  expect(lastPrompt(app)).toMatch(/The problem: it hangs[\s\S]*"tool":"Bash"/);
  await session.submit("/clear");
  await session.submit("/fewer-permission-prompts");
  expect(
    lastPrompt(app)
      .match(/^\{"uses".*/gm)
      ?.map((row) => JSON.parse(row)),
  ).toEqual([{ uses: 2, rule: "Bash(kubectl get:*)", examples: ["kubectl get pods", "kubectl get nodes"] }]);
});

test("each prompt command passes on its words", async () => {
  await using app = new App({ script: Array(6).fill("ok") });
  const session = await app.open({}, [{ values: ["the project"] }]);
  expect(await shown(session, "/batch")).toContain("needs a change");
  for (const name of ["simplify", "batch", "security-review", "pr-comments", "init", "customize"]) {
    await session.submit(`/${name} words for ${name}`);
    expect(lastPrompt(app)).toEndWith(`: words for ${name}`);
  }
});
