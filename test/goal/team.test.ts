import { expect, setDefaultTimeout, test } from "bun:test";
import { fail, type ModelRequest, type Step, stallAfter, writeFiles } from "../support/index.ts";
import { bash, FILES, json, math, project, saved, write } from "./fixture.ts";

setDefaultTimeout(120_000);
const files = { ...FILES, "math.js": math("a + b"), "index.txt": "start\n" };
const plan = (...names: string[]) =>
  json({ tasks: names.map((name) => ({ title: `Part ${name}`, task: `Write ${name}.txt`, files: [`${name}.txt`] })) });
const APPROVE = json({ approve: true, reason: "Fine." });

/** One model for the lead and all members. `work` gives a member's first step; `judge` gives a review. */
function crew(names: string[], work: (name: string, redo: boolean) => Step, judge = (_: string): Step => APPROVE) {
  const otherwise = ({ userText, results }: ModelRequest): Step => {
    if (userText.includes("Review one member")) return judge(userText.split("Review one member").at(-1) ?? "");
    if (userText.includes("You lead a team")) return plan(...names);
    const name = /You own these files: (\w+)/.exec(userText)?.[1] ?? "";
    return results.length > 0 ? "Done." : work(name, userText.includes("was sent back"));
  };
  return project([], { files, otherwise, settings: "[notify]\ndesktop = false" });
}

const states = (team: { members: { state: string; runs: string[] }[] }) =>
  team.members.map(({ state, runs }) => `${state} ${runs.length}`);

test("three agents with one conflict end on a merged branch whose checks pass", async () => {
  await using app = crew(["a", "b", "c"], (name) =>
    bash(`echo ${name} > ${name}.txt${name === "b" ? "" : `; echo ${name} >> index.txt`}`),
  );
  app.write({ "draft.txt": "mine\n" });
  const { code, stdout, stderr } = await app.run(["team", "add three parts", "--agents", "3", "--max-cost", "3"]);
  expect(stderr).toContain("conflicts with merged work in index.txt");
  expect(stdout).toContain("Verified: 3/3 sub-tasks merged, bun run test passes");
  expect(code).toBe(0);
  const team = saved(app, "team");
  expect(states(team)).toEqual(["merged 1", "merged 1", "merged 2"]);
  const run = JSON.parse(app.read(`../home/.chanto/runs/${team.members[0].runs[0]}/run.json`));
  expect(run).toMatchObject({ limits: { max_parallel: 3 }, launch: { overrides: { spend: { session_usd: 1 } } } });
  expect(app.git("show", `${team.branch}:index.txt`)).toBe("start\na\nc");
  expect(app.git("status", "--porcelain")).toBe("?? draft.txt");

  expect((await app.run(["team", "apply"])).code).toBe(0);
  expect(["index.txt", "b.txt", "draft.txt"].map((name) => app.read(name))).toEqual(["start\na\nc\n", "b\n", "mine\n"]);
  expect(app.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a failure earns no redo, a rejection one, and a weakened test is never merged", async () => {
  const work = (name: string, redo: boolean) =>
    name === "a" ? fail(400) : name === "b" ? write("b.txt", redo ? "right\n" : "wrong\n") : bash("rm math.test.js");
  const judge = (text: string) =>
    text.includes("+wrong") ? json({ approve: false, reason: "It is wrong." }) : APPROVE;
  await using app = crew(["a", "b", "c"], work, judge);
  const { code, stdout } = await app.run(["team", "add three parts"]);
  expect(states(saved(app, "team"))).toEqual(["failed 1", "merged 2", "rejected 2"]);
  expect(stdout).toContain("Not verified: 1/3 sub-tasks merged");
  expect(code).toBe(3);
});

test("it resumes after the lead is killed, and failing checks on the branch are not verified", async () => {
  const gate = Promise.withResolvers<void>();
  await using app = crew(["a", "b"], (name) => async () => {
    if (name === "a") return write("a.txt", "a\n");
    await gate.promise;
    return write("math.js", math("0"));
  });
  const running = app.start(["team", "add two parts"]);
  await running.sees("Part a: merged");
  await running.kill("SIGKILL");
  gate.resolve();
  expect((await app.run(["team", "list"])).stdout).toMatch(/detached +1\/2/);
  const { code, stdout } = await app.run(["team", "resume"]);
  expect(stdout).toContain("Not verified: 2/2 sub-tasks merged, bun run test fails");
  expect(code).toBe(3);
  expect(states(saved(app, "team"))).toEqual(["merged 1", "merged 1"]);
});

test("a plan that is too long or shares a file is sent back, and one that is turned down starts nothing", async () => {
  await using app = project([plan("a", "b", "c"), plan("a", "a"), plan("a", "b")]);
  const session = await app.open();
  session.answers.push({ values: ["no"] });
  expect((await session.submit("/team add parts --agents 1")).verdict?.verified).toBe(false);
  expect(app.server.last.userText).toMatch(/<=2 items[\s\S]*both own a.txt/);
  expect(app.git("branch", "--list", "chanto/*")).toBe("");
  expect((await session.submit("/team add parts --agents 9")).problem?.code).toBe("usage");
});

test("an interrupt only detaches, a stop ends the members, and a resume takes them up again", async () => {
  let stalls = true;
  await using app = crew(["a"], () => (stalls ? stallAfter("Working") : write("a.txt", "a\n")));
  const running = app.start(["team", "add a part"]);
  await app.server.request(1);
  await running.sees("at work in run");
  expect((await running.kill("SIGINT")).code).toBe(1);
  expect((await app.run(["team", "show"])).stdout).toMatch(/detached[\s\S]*running/);
  expect((await app.run(["team", "apply"])).stderr).toContain("has not finished");
  await app.run(["team", "stop"]);
  expect((await app.run(["team", "show"])).stdout).toMatch(/stopped[\s\S]*cancelled/);
  stalls = false;
  expect((await app.run(["team", "resume"])).code).toBe(0);
});

test("a TeammateIdle hook sends a member back to work", async () => {
  await using app = crew(["a"], () => write("a.txt", "a\n"));
  const command = 'test -f "$HOME/seen" || { cat > "$HOME/seen"; echo "Check the spelling" >&2; exit 2; }';
  const hooks = { TeammateIdle: [{ hooks: [{ type: "command", command }] }] };
  writeFiles(app.home, { ".claude/settings.json": JSON.stringify({ hooks }) });
  expect((await app.run(["team", "add a part"])).code).toBe(0);
  expect(JSON.parse(app.read("../home/seen"))).toMatchObject({ teammate_name: "Part a" });
  expect(app.server.requests.some(({ userText }) => userText.includes("not finished: Check the spelling"))).toBe(true);
});

const PRICED = '[pricing."openai/m"]\ninput = 1000\noutput = 0';

test("a costly team is asked about before its plan", async () => {
  await using app = project([], { models: ["m"], settings: PRICED });
  const session = await app.open({}, [{ values: ["cancel"] }]);
  expect((await session.submit("/team add parts")).problem?.message).toContain("A team of 3 could cost about");
  expect(app.server.requests).toHaveLength(0);
});

test("the lead's requests count towards the team's budget", async () => {
  const script = [{ text: plan("a"), usage: { input: 7000, output: 0 } }];
  await using app = project(script, { models: ["m"], settings: PRICED });
  const { problem } = await (await app.open({ attends: [] })).submit("/team add a part");
  expect(problem?.message).toBe("The team's budget of $6.00 is used up: $7.00 spent.");
  expect(app.git("branch", "--list", "chanto/*")).toBe("");
});
