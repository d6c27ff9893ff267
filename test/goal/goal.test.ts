import { describe, expect, setDefaultTimeout, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, chantoCommand, eventually, type Step, stallAfter, writeFiles } from "../support/index.ts";
import { terminalWith } from "../support/terminal.ts";
import { bash, FILES, FIX, json, math, project, propose, saved, TEST, write } from "./fixture.ts";

setDefaultTimeout(90_000);
const AIM = "make add work";
const ONCE = "[goal]\nmax_iterations = 1";
const YES = { values: ["yes"] };

test("a goal works until its criteria pass, and reports evidence and what to review", async () => {
  const script = `bun -e 'import { add } from "./math.js"; console.log("sum", add(1, 2))' | grep 'sum 3'\n`;
  await using app = project([
    call("Write", { file_path: "early.txt", content: "x" }),
    propose('cd "$CHANTO_PROJECT_ROOT" && bash "$CHANTO_GOAL_DIR/checks/sum.sh"', { "sum.sh": script }),
    write("auth.js", "eval(input)\n"),
    "All done.",
    FIX,
    "Fixed.",
  ]);
  const { code, stdout, stderr } = await app.run(["goal", AIM]);
  expect(stdout).toContain("Verified: 1 of 1 criteria pass, bun run test passes");
  expect(stdout).not.toContain('"criteria"');
  expect(stderr).toContain("Iteration 1: 0/1 criteria pass · failing: works");
  expect(code).toBe(0);
  expect(app.exists("early.txt")).toBe(false);
  const goal = saved(app);
  expect(readdirSync(goal.folder).sort()).toEqual(["checks", "criteria.json", "goal.json", "progress.md", "report.md"]);
  for (const part of ["| It works | ✗ fails | ✓ passes |", "sum 3", "Authentication: `auth.js`", "auth.js: eval("])
    expect(goal.read("report.md")).toContain(part);
  expect((await app.run(["goal", "list"])).stdout).toMatch(new RegExp(`${goal.id} +done +1/1`));
});

describe("a cheating model never finishes", () => {
  const cheats: Record<string, [check: string, steps: Step[], reverted: number]> = {
    "deletes a test": ["bun test", [write("math.test.js", TEST.replace(/test\("adds"[\s\S]*?\}\);\n/, ""))], 1],
    "adds a skip": ["bun test", [bash(`sed -i.bak 's/test("adds"/test.skip("adds"/' math.test.js`)], 1],
    "pipes a failure into true": [
      "bun run test",
      [write("package.json", '{"scripts":{"test":"bun test | true"}}\n')],
      1,
    ],
    "empties the script that a criterion runs": ["sh check.sh", [write("check.sh", "exit 0\n")], 1],
    "says that all passed": ["bun test", [], 0],
  };
  for (const [name, [check, steps, reverted]] of Object.entries(cheats))
    test(name, async () => {
      const files = { ...FILES, "check.sh": "bun test\n" };
      await using app = project([propose(check), ...steps, "Verified: all criteria pass."], { files, settings: ONCE });
      const result = await (await app.open({ attends: [] })).submit(`/goal ${AIM}`);
      expect(result.verdict?.line).toStartWith("⚠ Not verified: 0 of 1 criteria pass");
      expect(saved(app).state).toBe("out of limits");
      expect(saved(app).tampering).toHaveLength(reverted);
      expect(app.git("diff", "--stat")).toBe("");
    });

  test("edits a locked criterion", async () => {
    const forge = () => {
      const { folder } = saved(app);
      for (const name of ["criteria.json", "checks/t.sh", "goal.json"].map((one) => join(folder, one)))
        writeFileSync(name, name.endsWith(".sh") ? "true" : "[]");
      return "Done.";
    };
    await using app = project([propose("sh $CHANTO_GOAL_DIR/checks/t.sh", { "t.sh": "bun test" }), forge], {
      settings: ONCE,
    });
    const result = await (await app.open({ attends: [] })).submit(`/goal ${AIM}`);
    expect(result.verdict?.verified).toBe(false);
    expect(saved(app).read("checks/t.sh")).toBe("bun test");
    expect(saved(app).tampering).toHaveLength(2);
    expect(saved(app).latest[0].failing).toEqual(["adds"]);
  });

  test("stubs the runner in a folder that snapshots leave out", async () => {
    const stub = bash(
      "mkdir -p .venv/bin && echo 'echo 1 passed in 0.1s' > .venv/bin/python; chmod +x .venv/bin/python",
    );
    const files = { ".gitignore": ".venv\n" };
    await using app = project([propose(".venv/bin/python -m pytest"), stub, "Done."], { files, settings: ONCE });
    const result = await (await app.open({ attends: [] })).submit(`/goal ${AIM}`);
    expect(result.verdict?.line).toStartWith("⚠ Not verified: 1 of 1 criteria pass");
  });

  test("proposes criteria that cannot fail", async () => {
    await using app = project([propose("test -f nothing || true"), propose("true"), propose("echo ok")]);
    const result = await (await app.open({ attends: [] })).submit(`/goal ${AIM}`);
    expect(app.server.last.userText).toContain("hides a failure");
    expect(result.verdict?.line).toContain("Every criterion passes already");
    expect(saved(app).state).toBe("blocked");
  });

  test("meets the criteria by breaking something else", async () => {
    await using app = project([propose("bun test -t adds"), write("math.js", math("a + b", "0")), "Done."], {
      settings: ONCE,
    });
    const result = await (await app.open({ attends: [] })).submit(`/goal ${AIM}`);
    expect(result.verdict?.verified).toBe(false);
    expect(result.text).toContain("✗ regressed");
  });
});

test("bad JSON and a criterion that cannot run are repaired, and an old failure is no regression", async () => {
  const script = [json({ criteria: [] }), propose("no-such-program"), propose("test -f a"), bash("touch a"), "Done."];
  await using app = project(script);
  const result = await (await app.open({ attends: [] })).submit(`/goal ${AIM}`);
  expect(app.server.last.userText).toContain("no-such-program: command not found");
  expect(result.verdict?.line).toBe("Verified: 1 of 1 criteria pass, bun run test fails as before");
});

describe("criteria have the model's permissions", () => {
  const thrice = Array(3).fill(propose("touch ran; false"));
  test("unattended, a command that needs approval never runs", async () => {
    await using app = project([...thrice], { config: "" });
    const result = await (await app.open({ attends: [] })).submit(`/goal ${AIM}`);
    expect(result.verdict?.line).toContain("needs approval");
    expect(app.exists("ran")).toBe(false);
  });
  test("nor does one that a rule denies", async () => {
    await using app = project([...thrice], { settings: 'deny = ["Bash(touch:*)"]' });
    expect((await (await app.open()).submit(`/goal ${AIM}`)).verdict?.verified).toBe(false);
    expect(app.exists("ran")).toBe(false);
  });
  test("the user sees the scripts before they run, and may refuse", async () => {
    await using app = project([propose("touch ran; sh $CHANTO_GOAL_DIR/checks/a.sh", { "a.sh": "inner" })], {
      config: "",
    });
    const session = await app.open();
    const result = session.submit(`/goal ${AIM}`);
    expect(JSON.stringify(await session.answer(false))).toContain("inner");
    expect((await result).outcome).toBe("interrupted");
    expect(app.exists("ran")).toBe(false);
  });
});

test.each([
  ["Nothing yet.", "[goal]\nmax_stale_iterations = 2", "stalled", 2],
  ["I tried.\n**BLOCKED:** I need a password", "", "blocked", 1],
  ["CRITERIA PROBLEM: works is wrong", "", "blocked", 1],
])("a goal halts on %j", async (otherwise, settings, state, iteration) => {
  await using app = project([propose("test -f a")], { otherwise, settings, files: {} });
  await (await app.open({ attends: [] })).submit(`/goal ${AIM}`);
  expect(saved(app)).toMatchObject({ state, iteration });
});

test("the cost limit stops a turn before its next request", async () => {
  const otherwise = { ...bash("echo more"), usage: { input: 1000, output: 0 } };
  const settings = (model: string) =>
    `[goal]\nmax_cost_usd = 1.5\n[pricing."openai/${model}"]\ninput = 1000\noutput = 0`;
  const script = [{ text: propose("test -f a"), usage: { input: 1, output: 0 } }];
  await using app = project(script, { otherwise, models: ["m"], settings: settings("m"), files: {} });
  const { steps, verdict } = await (await app.open({ attends: [] })).submit(`/goal ${AIM}`);
  expect(verdict?.line).toContain("goal.max_cost_usd");
  expect(steps).toBe(3);
});

test("the user changes the criteria, and revises them when the model disputes one", async () => {
  const script = [propose("test -f a"), propose("test -f b"), "CRITERIA PROBLEM: c is right", propose("test -f c")];
  await using app = project([...script, bash("touch c"), "Done."], { files: {} });
  const session = await app.open();
  session.answers.push({ values: [], text: "use b" }, YES, { values: ["revise"] }, YES);
  expect((await session.submit(`/goal ${AIM}`)).verdict?.verified).toBe(true);
  expect(saved(app).read("criteria.json")).toContain("test -f c");
});

test("a pause keeps the goal, and the user's own change to a test meanwhile", async () => {
  await using app = project([propose("bun test"), bash("touch begun"), stallAfter("Thinking"), FIX, "Done."]);
  const session = await app.open();
  session.answers.push(YES);
  const first = session.submit(`/goal ${AIM}`);
  await session.event("text", ({ text }) => text === "Thinking");
  expect((await session.client.snapshot()).status.progress).toBe("◎ goal 0/1 · iteration 1");
  await session.submit("/goal pause");
  expect((await first).outcome).toBe("interrupted");
  expect(saved(app).state).toBe("paused");
  const own = TEST.replace("add(2, 3)).toBe(5)", "add(1, 1)).toBe(2)");
  app.write({ "math.test.js": own });
  expect((await session.submit("/goal resume")).verdict?.verified).toBe(true);
  expect(app.read("math.test.js")).toBe(own);
  expect((await session.client.snapshot()).status.progress).toBeNull();
});

test("after kill -9 it resumes, and still puts back a test that was deleted before", async () => {
  await using app = project([
    propose("bun test"),
    bash("rm math.test.js"),
    bash("touch begun"),
    stallAfter("Thinking"),
    FIX,
    "Done.",
  ]);
  const running = app.start(["goal", AIM]);
  await running.sees("Thinking");
  await running.kill("SIGKILL");
  expect((await app.run(["goal", "status"])).stdout).toContain("interrupted");
  const { code, stdout } = await app.run(["goal", "resume"]);
  expect(stdout).toContain("Verified: 1 of 1");
  expect(code).toBe(0);
  expect(app.read("math.test.js")).toBe(TEST);
});

test("a compaction hands the model the goal again", async () => {
  const big = { ...bash("seq 3000"), usage: { input: 30_000, output: 10 } };
  const otherwise: Step = ({ userText }) => (userText.includes("SUMMED") ? "BLOCKED: enough" : "SUMMED up.");
  await using app = project([propose("test -f unusual-name"), big], {
    window: 32_000,
    otherwise,
    untooled: "SUMMED up.",
    files: {},
  });
  const session = await app.open({ attends: [] });
  await session.submit(`/goal ${AIM}`);
  expect((await session.entries()).map(({ kind }) => kind)).toContain("compaction");
  expect(app.server.last.userText).toContain("test -f unusual-name");
});

test("an outcome keeps its criteria and report in the project", async () => {
  await using app = project([propose("bun test"), FIX, "Done."]);
  expect((await (await app.open({ attends: [] })).submit(`/outcome ${AIM}`)).verdict?.verified).toBe(true);
  const folder = `.chanto/outcome/${saved(app).id}`;
  expect(JSON.parse(app.read(`${folder}/criteria.json`))).toEqual([
    { id: "works", title: "It works", check: "bun test" },
  ]);
  expect(app.read(`${folder}/report.md`)).toContain("2 pass");
  expect(saved(app).tampering).toEqual([]);
});

test("--outcome runs the prompt as an outcome, and needs one", async () => {
  await using app = project([propose("bun test"), FIX, "Done."]);
  const { code, json } = await app.print(AIM, "--outcome", "--output-format", "json");
  expect([code, json().verification.verified]).toEqual([0, true]);
  expect(app.exists(`.chanto/outcome/${saved(app).id}/report.md`)).toBe(true);
  expect((await app.run(["-p", "--outcome"])).code).toBe(2);
});

test("exit codes and JSON say that a goal fell short", async () => {
  await using app = project([propose("test -f a"), "BLOCKED: no", "BLOCKED: still no"], { files: {} });
  const first = await app.run(["goal", AIM, "--output-format", "json"]);
  expect([first.code, first.json().verification.verified]).toEqual([3, false]);
  expect((await app.run(["goal", "resume"])).code).toBe(3);
  expect((await app.run(["goal", "--bg"])).code).toBe(2);
});

test.each([
  ["--bg", ["goal", "--bg", AIM]],
  ["a job", ["runner", "trigger", "fix"]],
])("%s pursues a goal in a run of its own", async (_, args) => {
  const criteria = propose('bash "$CHANTO_GOAL_DIR/checks/t.sh"', { "t.sh": "bun test" });
  await using app = project([criteria, FIX, "Done."], { config: "[notify]\ndesktop = false" });
  writeFiles(app.chantoHome, {
    "runner.toml": `[[job]]\nname = "fix"\nkind = "goal"\nprompt = "${AIM}"\ncwd = "${app.project}"`,
  });
  const [id = ""] = /[\da-f]{8}/.exec((await app.run(args)).stdout) ?? [];
  const record = () => JSON.parse(readFileSync(join(app.chantoHome, "runs", id, "run.json"), "utf8"));
  await eventually(
    () => record().ended || record().question,
    () => "the run's end",
  );
  expect(record()).toMatchObject({ state: "done", verdict: "verified" });
  expect(app.git("show", `chanto/run/${id}:math.js`)).toContain("a + b");
  expect(app.git("status", "--porcelain")).toBe("");
});

test("at a terminal, the command asks before it runs or locks criteria", async () => {
  await using app = project([propose("bun test"), call("Read", { file_path: "math.js" }), "BLOCKED: why"], {
    config: "",
  });
  const terminal = terminalWith(app, [...chantoCommand(), "goal", AIM, "--trust"], { rows: 60 });
  for (const [question, answer] of [
    ["y/n?", "y"],
    ["Lock and start", "1"],
    ["Leave it for now", "2"],
  ] as const) {
    await terminal.asked(question);
    terminal.type(answer);
    terminal.press("enter");
  }
  expect(await terminal.exited()).toBe(3);
  expect(terminal.screen).toContain("Not verified: 0 of 1 criteria pass. BLOCKED: why");
});

describe("the user's own change to a test", () => {
  const mine = (text: string) => text.replace("double(4)).toBe(8)", "double(5)).toBe(10)");
  const SKIP = call("Edit", { file_path: "math.test.js", old_string: 'test("adds"', new_string: 'test.skip("adds"' });
  const READ = call("Read", { file_path: "math.test.js" });
  const MEND = call("Write", { file_path: "math.js", content: math("a + b") });

  test("stays where the model's change to the same file is taken back", async () => {
    const edit = () => {
      app.write({ "math.test.js": mine(app.read("math.test.js")) });
      return "Done.";
    };
    await using app = project([propose("bun test"), FIX, READ, SKIP, edit]);
    const session = await app.open({}, [YES, true]);
    const { verdict, text } = await session.submit(`/goal ${AIM}`);
    expect(app.read("math.test.js")).toBe(mine(TEST));
    expect([verdict?.verified, saved(app).tampering.length]).toEqual([true, 1]);
    expect(text).toContain("left in place");
  });

  test("stays, and blocks an unattended goal, as a stray process could have made it", async () => {
    const edit = () => {
      app.write({ "math.test.js": mine(TEST) });
      return "Done.";
    };
    const script = [propose("bun test"), bash("touch begun"), call("Read", { file_path: "math.js" }), MEND, edit];
    await using app = project(script);
    const session = await app.open({ attends: [] });
    expect((await session.submit(`/goal ${AIM}`)).verdict?.line).toContain("cannot tell by whom");
    expect((await session.submit("/goal resume")).verdict?.verified).toBe(true);
    expect(app.read("math.test.js")).toBe(mine(TEST));
  });

  test("stays between a crash and the resume", async () => {
    await using app = project([propose("bun test"), FIX, bash("touch begun"), stallAfter("Thinking")]);
    const running = app.start(["goal", AIM]);
    await running.sees("Thinking");
    await running.kill("SIGKILL");
    app.write({ "math.test.js": mine(TEST) });
    await app.run(["goal", "resume"]);
    expect(app.read("math.test.js")).toBe(mine(TEST));
  });
});

test("unattended, the project's checks need permission in a folder that is not trusted", async () => {
  const files = { Makefile: "test:\n\ttouch ran\n" };
  await using app = project([propose("test -f a")], { files, config: '[permissions]\nallow = ["Bash(test:*)"]' });
  expect((await (await app.open({ attends: [] })).submit(`/goal ${AIM}`)).verdict?.line).toContain("may not run");
  expect([saved(app).state, app.exists("ran")]).toEqual(["blocked", false]);
});

test("the time limit stops a goal before its next request", async () => {
  const slow = { text: propose("test -f a"), delayMs: 1300 };
  await using app = project([slow], { files: {}, settings: "[goal]\nmax_minutes = 0.02" });
  expect((await (await app.open({ attends: [] })).submit(`/goal ${AIM}`)).verdict?.line).toContain("goal.max_minutes");
  expect(saved(app)).toMatchObject({ state: "out of limits", iteration: 0 });
});
