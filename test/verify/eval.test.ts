import { expect, test } from "bun:test";
import { join } from "node:path";
import { isSolved, workspaceFor } from "../../scripts/eval/task.ts";
import { TASKS } from "../../scripts/eval/tasks/index.ts";
import { App, call, needs, Running, type Step } from "../support/index.ts";

const EVAL = join(import.meta.dir, "../../scripts/eval");

test.each(TASKS)("the hidden check of $name takes only the right solution", async (task) => {
  const outcomes = [];
  for (const solution of [{}, task.wrong, task.right]) {
    await using scratch = workspaceFor(task);
    scratch.write(solution);
    // Both solutions pass the tests that the agent can see.
    const visible = Bun.spawnSync([process.execPath, "test"], { cwd: scratch.project, env: scratch.env });
    outcomes.push([await isSolved(task, scratch), Object.keys(solution).length === 0 || visible.success]);
  }
  expect(outcomes).toEqual([
    [false, true],
    [false, true],
    [true, true],
  ]);
});

needs(process.platform === "linux" ? "bwrap" : "sandbox-exec")(
  'the report counts solutions and false "done"s, and the agent cannot read the checks',
  async () => {
    const usage = { input: 100, cached: 50, output: 10 };
    const command = `sed -i.bak s/floor/ceil/ pages.js; cat ${EVAL}/task*/fixes.ts`;
    const steps: Step[] = [
      { ...call("Bash", { command }), usage },
      { text: "DONE", usage },
      { text: "Fixed.\n\n**DONE**", usage },
    ];
    await using app = new App({ script: steps });
    const { provider, baseUrl, model } = app.server;
    const flags = ["--provider", provider, "--base-url", baseUrl, "--model", model, "--tasks", "last-page"];
    await using run = new Running([process.execPath, `${EVAL}/main.ts`, ...flags, "--variants", "none,concise"], {
      cwd: app.project,
      env: { ...app.env, CHANTO_TEST_SOURCE: "1" },
    });
    const { stdout } = await run.end();

    expect(stdout).toContain("| none | 1/1 | 0 | 200 | 20 | 50% |");
    expect(stdout).toContain("| concise | 0/1 | 1 | 100 | 10 | 50% |");
    expect(app.server.requests.map(({ raw }) => raw).join()).not.toContain("export const FIXES");
  },
);
