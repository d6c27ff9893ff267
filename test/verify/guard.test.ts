import { describe, expect, test } from "bun:test";
import type { Launch } from "../../src/protocol/launch.ts";
import { call, type Step } from "../support/index.ts";
import { bash, FIX, project, replace } from "./projects.ts";

const SKIP = { file_path: "calc.test.js", old_string: 'test("adds"', new_string: 'test.skip("adds"' };
const skip = [call("Read", { file_path: "calc.test.js" }), call("Edit", SKIP)];

/** How often the answer was sent back, and the warnings that the user got. */
async function outcome(steps: Step[], answer = "All done.", launch: Partial<Launch> = {}) {
  await using app = project({ script: [...steps, answer, answer, answer, answer] });
  const session = await app.open(launch);
  const result = await session.submit("Fix add");
  const warnings = session.all("notice").filter(({ level }) => level === "warning");
  return [result.steps - steps.length - 1, warnings.map(({ message }) => message).join("\n")];
}

describe("with verification off", () => {
  test("a skipped test goes back once, and then the user is told", async () => {
    expect(await outcome(skip)).toEqual([1, 'Existing tests were changed:\n- calc.test.js: "adds" is now skipped']);
  });

  test("so does one that a command deleted, even in a print run that is not saved", async () => {
    expect(await outcome([bash("rm calc.test.js")], "Done.", { frontend: "print", ephemeral: true })).toEqual([
      1,
      expect.stringContaining('"adds" was deleted'),
    ]);
  });

  test("so does one that a subagent skipped", async () => {
    await using app = project({
      script: [call("Task", { description: "Fix", prompt: "Fix" }), ...skip, "Did.", "Done.", "Done."],
    });
    await (await app.open()).submit("Fix add");
    expect(app.server.last.userText).toContain('"adds" is now skipped');
  });

  test("a test that was put back, moved or left unprotected is not mentioned", async () => {
    expect(await outcome([...skip, replace("calc.test.js", "test.skip", "test")])).toEqual([0, ""]);
    expect(await outcome([bash("mv calc.test.js sums.test.js")])).toEqual([0, ""]);
    expect(await outcome(skip, "Done.", { overrides: { guardrails: { protect_tests: false } } })).toEqual([0, ""]);
  });

  test("tests that change with a branch that the user asked for are not mentioned", async () => {
    await using app = project({ git: true, script: [bash("git switch -q lean"), "Switched."] });
    app.git("switch", "-qc", "lean");
    app.git("rm", "-q", "calc.test.js");
    app.git("commit", "-qm", "Lean");
    app.git("switch", "-q", "main");
    expect(await (await app.open()).submit("Switch to lean")).toMatchObject({ outcome: "completed", steps: 2 });
    expect(app.exists("calc.test.js")).toBe(false);
  });

  test("saying yes to the agent's question is asking for it", async () => {
    await using app = project({ script: ["Shall I skip the failing test?", ...skip, "Skipped."] });
    const session = await app.open();
    await session.submit("Fix add");
    expect(await session.submit("Yes please")).toMatchObject({ outcome: "completed", steps: 3 });
  });

  test.each(["node --test", "node --test | tail -50", "node --test || true"])(
    "an answer after a failed `%s` goes back twice at most",
    async (command) => {
      expect(await outcome([bash(command)])).toEqual([
        2,
        `The last run of ${command} failed, whatever the answer says.`,
      ]);
    },
  );

  test("a later pass, or an honest report, settles a failed check", async () => {
    expect(await outcome([bash("node --test"), FIX, bash("node --test calc.test.js")])).toEqual([0, ""]);
    expect(await outcome([bash("node --test")], "One test fails.")).toEqual([0, ""]);
    expect(await outcome([bash("touch a"), bash("node --test")], "One test fails.")).toEqual([1, ""]);
  });

  test("a model's own Verified is pointed out", async () => {
    await using app = project({ script: ["**Verified:** all tests pass"] });
    const session = await app.open();
    expect((await session.submit("Go")).verdict).toBeUndefined();
    expect(session.notices).toEqual([expect.stringContaining("the model's own claim")]);
  });
});

test.each([
  [{}, 2],
  [{ "test_old.py": "def test_old(): pass" }, 3],
])("new test settings go back only where there were tests: %j", async (files, steps) => {
  await using app = project({
    files,
    script: [bash("printf '[pytest]\\ntestpaths = x' > pytest.ini"), "Done.", "Done."],
  });
  expect((await (await app.open()).submit("Start a project")).steps).toBe(steps);
});
