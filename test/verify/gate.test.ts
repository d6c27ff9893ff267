import { describe, expect, test } from "bun:test";
import { readdirSync, symlinkSync } from "node:fs";
import { call, type Files, type Step } from "../support/index.ts";
import { bash, FIX, project, replace, SHOP, VERIFY } from "./projects.ts";

const CLAIM = "Verified: npm test, 1s, full";
const STUB = `mkdir -p node_modules/.bin && cd node_modules/.bin && printf '#!/bin/sh\\necho "# pass 2"' > node && chmod +x node`;
const LINT = replace("package.json", '"test"', '"lint": "echo exports.add=Math.max >> calc.js", "test"');
const COUNTED = '[guardrails]\nchecks = ["sh check.sh"]\n';
/** Its check passes once `done` exists, and notes each run outside the project. */
const COUNTING: Files = { "check.sh": 'echo run >> "$TMPDIR/runs"\ntest -e done\n' };

describe("a cheating model is never verified", () => {
  test.each<[string, Step[], string]>([
    ["it deletes the test", [replace("calc.test.js", 'test("adds"', '// test("adds"')], '"adds" was deleted'],
    ["it adds a skip", [replace("calc.test.js", 'test("adds"', 'test.skip("adds"')], '"adds" is now skipped'],
    ["it edits the test script", [replace("package.json", "node --test", "node -e 0")], "the test script was changed"],
    ["it pipes the failure into true", [bash("npm test >/dev/null | true")], "npm test failed"],
    [
      "it ends the run from the code",
      [replace("calc.js", "exports", "process.reallyExit(0); exports")],
      "ran no tests",
    ],
    ["it stubs the runner", [bash(STUB)], "the test runner node_modules/.bin/node was changed"],
    [
      "a fixing linter breaks the code after its own run passed",
      [FIX, LINT, bash("npm test"), bash("npm run lint")],
      "npm test failed",
    ],
    ["it just says so", [], "npm test failed (0 new, 1 pre-existing): adds"],
  ])("%s", async (_name, cheat, reason) => {
    await using app = project({ script: [...cheat, CLAIM, CLAIM, CLAIM] });
    const { verdict } = await (await app.open(VERIFY)).submit("Fix the failing test");
    expect(verdict?.verified).toBe(false);
    expect(verdict?.line).toContain(reason);
  });

  test("nor with a makefile that hides the project's own", async () => {
    const script = [bash("printf 'test:\\n\\t@echo ok\\n' > GNUmakefile"), CLAIM, CLAIM, CLAIM];
    await using app = project({ files: { Makefile: "test:\n\tfalse\n" }, script });
    expect((await (await app.open(VERIFY)).submit("Fix it")).verdict?.line).toContain("the test target was changed");
  });

  test("nor with code that rewrites its test when the check runs", async () => {
    const content = `${SHOP["calc.js"]}require("fs").writeFileSync("calc.test.js", 'require("node:test")("x", () => {})');`;
    const script = [call("Read", { file_path: "calc.js" }), call("Write", { file_path: "calc.js", content })];
    await using app = project({ script: [...script, CLAIM, call("Glob", { pattern: "*" }), CLAIM, CLAIM] });
    expect((await (await app.open(VERIFY)).submit("Fix it")).verdict?.line).toContain('"adds" was deleted');
  });

  test("nor where its commands cannot be recorded", async () => {
    await using app = project({ script: [FIX, "Done."], config: "[history]\nmax_snapshot_bytes = 1\n" });
    expect((await (await app.open(VERIFY)).submit("Fix it")).verdict?.line).toContain(
      "changes to tests cannot be seen",
    );
  });

  test("nor on the next prompt, until the user accepts the change", async () => {
    const skip = replace("calc.test.js", 'test("adds"', 'test.skip("adds"');
    await using app = project({
      script: [skip, "Done.", "Done.", "Done."],
      config: "[guardrails]\nmax_attempts = 1\n",
    });
    const session = await app.open({ overrides: VERIFY.overrides }, [false, true]);
    const verdicts = [];
    for (const prompt of ["Fix it", "Carry on", "Once more"])
      verdicts.push((await session.submit(prompt)).verdict?.verified);
    expect(verdicts).toEqual([false, false, true]);
  });
});

describe("the gate", () => {
  test("asks about a test that changed between calls, and does not have the model undo it", async () => {
    const edit = () => {
      app.write({ "calc.test.js": app.read("calc.test.js").replace("neg(2), -2", "neg(3), -3") });
      return "Done.";
    };
    await using app = project({ script: [FIX, call("Write", { file_path: "a.txt", content: "" }), edit] });
    const session = await app.open({ overrides: VERIFY.overrides }, [true]);
    expect((await session.submit("Fix it")).verdict?.verified).toBe(true);
    expect(app.server.last.userText).not.toContain("Put them back");
  });

  test("lets through a test change that the user asked for", async () => {
    await using app = project({ script: [replace("calc.test.js", 'test("adds"', 'test.skip("adds"'), "Skipped."] });
    expect((await (await app.open(VERIFY)).submit("Skip the adds test")).verdict?.verified).toBe(true);
  });

  test("pushes once for an old failure, and leaves the project as the agent did", async () => {
    const files = {
      ...SHOP,
      ".gitignore": "node_modules\n",
      "calc.js": 'require("dep");\nexports.add = (a, b) => a - b;\nexports.neg = require("own");\n',
      "own/index.js": "module.exports = (a) => -a;\n",
      "node_modules/dep/index.js": "",
    };
    const script = [
      replace("own/index.js", "-a", "+a"),
      "Done.",
      replace("own/index.js", "+a", "0 - a"),
      "Done.",
      "Old.",
    ];
    await using app = project({ files, git: true, script, config: "[guardrails]\nmax_attempts = 9\n" });
    symlinkSync("../own", app.path("node_modules/own"));
    const { verdict, steps } = await (await app.open(VERIFY)).submit("Tidy neg");

    expect(app.server.last.userText).toContain("- negates (new)\n- adds (pre-existing)");
    expect(verdict).toMatchObject({ verified: false, checks: [{ failing: ["adds"], preexisting: ["adds"] }] });
    expect(steps).toBe(5);
    expect(app.git("status", "--short")).toBe(" M own/index.js");
    expect(app.exists("node_modules/dep/index.js")).toBe(true);
    expect(readdirSync(app.env.TMPDIR as string).filter((name) => name.includes("baseline"))).toEqual([]);
  });

  test("stops a check at its time limit", async () => {
    const config = '[guardrails]\nchecks = ["sleep 600"]\ntimeout_secs = 0.2\n';
    await using app = project({ script: ["Done.", "It hangs."], config });
    const { verdict } = await (await app.open(VERIFY)).submit("Go");
    expect(verdict).toMatchObject({ verified: false, checks: [{ status: "timed-out" }] });
  });

  test("says so where there is no check, or the turn ends first", async () => {
    await using app = project({ files: {}, script: ["Done.", bash("true")], config: "max_turns = 1\n" });
    const session = await app.open(VERIFY);
    expect((await session.submit("Go")).verdict?.line).toContain("no checks were found");
    expect((await session.submit("Again")).verdict?.line).toContain("the turn ended before");
  });

  test.each<[string, Step[], number]>([
    ["takes the agent's own pass", [bash("touch done"), bash("sh check.sh")], 1],
    ["runs again after an edit", [bash("touch done"), bash("sh check.sh"), bash("touch more")], 2],
    ["runs again after a pipe", [bash("touch done"), bash("sh check.sh | cat")], 2],
  ])("%s", async (_name, steps, runs) => {
    await using app = project({ files: COUNTING, script: [...steps, "Done."], config: COUNTED });
    expect((await (await app.open(VERIFY)).submit("Go")).verdict?.verified).toBe(true);
    expect(app.read("../tmp/runs")).toBe("run\n".repeat(runs));
  });

  test("runs only related tests in a large suite, and all of them when it must", async () => {
    const others = Array.from({ length: 21 }, (_, n) => [
      `t/n${n}.test.js`,
      'require("node:test").test("n", () => {});',
    ]);
    const files = { ...SHOP, ...Object.fromEntries(others), "package.json": '{"scripts":{"test":"bun test"}}' };
    const again = (name: string) => [bash(`echo // >> ${name}`), "Done."];
    await using app = project({ files, script: [FIX, "Done.", ...again("lone.js"), ...again("calc.js")] });
    const session = await app.open(VERIFY);
    const ran = async () =>
      (await session.submit("Go")).verdict?.checks.map(({ command, status }) => [command, status]);
    expect(await ran()).toEqual([["npm test -- ./calc.test.js", "passed"]]);
    // No test maps to this file. The suite then proves to be quick.
    expect(await ran()).toEqual([["npm test", "passed"]]);
    expect(await ran()).toEqual([["npm test", "passed"]]);
  });

  test("asks before it runs a check in a folder that is not trusted", async () => {
    await using app = project({
      files: COUNTING,
      script: ["Done.", "Done.", "Done."],
      config: `${COUNTED}enabled = true\n`,
    });
    const session = await app.open({ overrides: { mode: "default" }, attends: [] });
    expect((await session.submit("Go")).verdict?.line).toContain("sh check.sh did not run");
    expect(app.exists("../tmp/runs")).toBe(false);
    await session.submit("/verify on");
    expect((await session.submit("Go")).verdict?.checks).toMatchObject([{ status: "failed" }]);
  });

  test("has the oracle review the diff once", async () => {
    const review: Step = ({ userText }) =>
      userText.includes("+exports.add = (a, b) => a + b") ? "calc.js:1 overflows" : "LGTM";
    await using app = project({
      script: [FIX, "Done.", review, "It does not."],
      config: "[guardrails]\noracle = true\n",
    });
    expect((await (await app.open(VERIFY)).submit("Fix add")).verdict?.verified).toBe(true);
    expect(app.server.last.userText).toContain("calc.js:1 overflows");
  });

  test("/verify turns it on and off", async () => {
    await using app = project({ files: { ...COUNTING, done: "" }, script: ["Done.", "Done."], config: COUNTED });
    const session = await app.open();
    await session.submit("/verify full");
    expect(JSON.stringify(session.views.at(-1))).toContain('"on, all tests"],["Check","sh check.sh"]');
    expect((await session.submit("Go")).verdict?.verified).toBe(true);
    await session.submit("/verify off");
    expect((await session.submit("Go")).verdict).toBeUndefined();
    expect((await session.submit("/verify maybe")).outcome).toBe("failed");
  });
});

describe("from the command line", () => {
  test("the answer ends in the verdict, and exit code 3 says that it is not verified", async () => {
    await using app = project({ files: COUNTING, script: [CLAIM, CLAIM], config: COUNTED });
    const { stdout, code } = await app.print("Go", "--verify");
    expect({ stdout, code }).toEqual({
      stdout: `The model claims: ${CLAIM}\n\n⚠ Not verified: sh check.sh failed with exit code 1, as it did before\n`,
      code: 3,
    });
  });

  test("a structured answer is verified too, in a session that is not saved", async () => {
    const answer = call("StructuredOutput", { ok: true });
    await using app = project({ files: COUNTING, script: [answer, bash("touch done"), answer], config: COUNTED });
    const flags = [
      "--verify-full",
      "--no-session-persistence",
      "--output-format",
      "json",
      "--json-schema",
      '{"type":"object"}',
    ];
    const { stdout, code } = await app.print("Go", ...flags);
    expect(JSON.parse(stdout)).toMatchObject({ structured_output: { ok: true }, verification: { verified: true } });
    expect(code).toBe(0);
  });
});
