import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { App, call, calls, eventually, fail, stallAfter } from "../support/index.ts";
import { scripts, task } from "./support.ts";

const BYPASS = { overrides: { mode: "bypassPermissions" } };
const bash = (command) => call("Bash", { command });
const agentsOf = async (session) => (await session.client.snapshot()).status.agents;
const isAlive = (pid) =>
  Bun.spawnSync(["ps", "-o", "stat=", "-p", pid.trim()]).stdout.toString().match(/^[^Z]/) !== null;

test("a subagent sees only its prompt, reports back, and is booked to the session", async () => {
  await using app = new App({
    files: { "a.txt": "alpha" },
    otherwise: scripts({ go: [calls(task("look"))], look: [call("Read", { file_path: "a.txt" }), "It says alpha."] }),
  });
  const session = await app.open();
  const result = await session.submit("a private aside, then go");
  const [, child] = app.server.requests;
  expect(child.userText).not.toContain("private aside");
  expect(child.tools).not.toContain("Task");
  expect(app.server.last.lastResult).toStartWith("It says alpha.");
  expect(result.spend.requests).toBe(4);
  expect(Object.values((await session.client.snapshot()).status.spend)[0].requests).toBe(4);
  expect(JSON.stringify(await session.entries())).not.toContain('"name":"Read"');
  const { entries } = await session.client.send("agentTranscript", { id: "agent_1" });
  expect(entries.filter(({ kind }) => kind === "result")).toMatchObject([{ name: "Read" }]);
});

test("subagents run together, up to the limit", async () => {
  const gate = Promise.withResolvers();
  const held = () => [() => gate.promise];
  await using app = new App({
    config: "[resources]\nmax_parallel_agents = 2",
    otherwise: scripts({
      go: [calls(task("one"), task("two"), task("three"))],
      one: held(),
      two: held(),
      three: ["third"],
    }),
  });
  const session = await app.open();
  const turn = session.submit("go");
  await app.server.request(2);
  expect((await agentsOf(session)).map(({ state }) => state)).toEqual(["running", "running", "waiting"]);
  gate.resolve("early");
  await turn;
  expect(app.server.last.results.map(({ text }) => text.split("\n")[0])).toEqual(["early", "early", "third"]);
  expect(await agentsOf(session)).toEqual([]);
});

test("its approvals reach the user, and a definition cannot loosen the mode", async () => {
  await using app = new App({
    otherwise: scripts({
      go: [calls(task("write", { subagent_type: "eager" }))],
      write: [call("Write", { file_path: "x", content: "" })],
    }),
  });
  const session = await app.open({
    agents: { eager: { description: "d", prompt: "Be eager.", permissionMode: "acceptEdits" } },
  });
  const turn = session.submit("go");
  expect((await session.answer({ decision: "deny", feedback: "no" })).question).toStartWith("eager (agent_1): ");
  expect((await turn).denials).toMatchObject([{ name: "Write" }]);
  expect(app.exists("x")).toBe(false);
  expect(app.server.requests[0].userText).toContain("- eager: d");
  expect(app.server.requests[1].system).toStartWith("Be eager.");
});

test("Explore changes nothing, even in bypass mode, and a definition's patterns hold", async () => {
  await using app = new App({
    otherwise: scripts({
      go: [calls(task("peek", { subagent_type: "Explore" }), task("narrow", { subagent_type: "narrow" }))],
      peek: [bash("touch by-explore"), call("Write", { file_path: "written", content: "" })],
      narrow: [bash("mkdir allowed"), bash("touch refused")],
    }),
  });
  await (
    await app.open({ ...BYPASS, agents: { narrow: { description: "d", prompt: "p", tools: ["Bash(mkdir *)"] } } })
  ).submit("go");
  expect(readdirSync(app.project)).toEqual(["allowed"]);
});

test("a deny rule names a type", async () => {
  await using app = new App({
    config: '[permissions]\ndeny = ["Agent(Explore)"]',
    script: [calls(task("peek", { subagent_type: "explore" })), "ok"],
  });
  expect((await (await app.open()).submit("go")).denials).toHaveLength(1);
});

test("a finished subagent is resumed with its context, and /undo takes back its edits", async () => {
  await using app = new App({
    otherwise: scripts({
      go: [calls(task("start")), calls(task("more", { resume: "agent_1" }))],
      start: ["first report", bash("touch made")],
    }),
  });
  const session = await app.open(BYPASS);
  await session.submit("go");
  expect(app.server.requests[3].raw).toContain("first report");
  expect(app.exists("made")).toBe(true);
  await session.submit("/undo");
  expect(app.exists("made")).toBe(false);
});

test("a background agent takes messages, and its report wakes the idle session", async () => {
  const gate = Promise.withResolvers();
  await using app = new App({
    otherwise: scripts({
      go: [calls(task("slow", { run_in_background: true })), "Waiting.", "Thanks."],
      slow: [() => gate.promise, "FINDINGS"],
    }),
  });
  const session = await app.open();
  expect((await session.submit("go")).text).toBe("Waiting.");
  await session.client.send("messageAgent", { id: "agent_1", text: "also check b" });
  gate.resolve(call("Glob", { pattern: "*" }));
  await session.event("turn-end", ({ result }) => result.text === "Thanks.");
  expect(app.server.requests.at(-2).userText).toContain("also check b");
  expect(app.server.last.userText).toContain("FINDINGS");
});

test("print mode waits for a background agent", async () => {
  await using app = new App({
    otherwise: scripts({
      go: [calls(task("slow", { run_in_background: true })), "Waiting.", "All in."],
      slow: [{ text: "FINDINGS", delayMs: 300 }],
    }),
  });
  const { stdout } = await app.print("go");
  expect(app.server.last.userText).toContain("FINDINGS");
  expect(stdout).toMatch(/^(All in|Waiting)\.\n$/);
});

test("a failed agent's row stays until it is dismissed, and /tasks stops a running one", async () => {
  await using app = new App({
    otherwise: scripts({
      go: [calls(task("bad"), task("slow", { run_in_background: true }))],
      bad: [fail(400, "Refused")],
      slow: [stallAfter()],
    }),
  });
  const session = await app.open();
  await session.submit("go");
  expect(app.server.last.results[0].text).toContain("Refused");
  await session.submit("/tasks stop agent_2");
  expect((await agentsOf(session)).map(({ state }) => state)).toEqual(["failed", "stopped"]);
  await session.client.send("stopAgent", { id: "agent_1" });
  expect(await agentsOf(session)).toMatchObject([{ name: "agent_2" }]);
});

test("an isolated agent commits in its own worktree, inside the sandbox, and the user's checkout is untouched", async () => {
  await using app = new App({
    git: true,
    files: { "a.txt": "old" },
    config: 'mode = "acceptEdits"\n[permissions]\nallow = ["Bash"]',
    otherwise: scripts({
      go: [calls(task("work", { isolation: "worktree" }), task("idle", { isolation: "worktree" }))],
      work: [
        call("Write", { file_path: "b.txt", content: "b" }),
        bash("echo new > a.txt && git add -A && git commit -qm work"),
      ],
    }),
  });
  expect((await (await app.open({ attends: [] })).submit("go")).denials).toEqual([]);
  const [branch] = app.server.last.results[0].text.match(/chanto\/agent-\w+(?=\.\n)/);
  expect(app.git("diff", "--name-only", "main", branch)).toBe("a.txt\nb.txt");
  expect([app.git("status", "--porcelain"), app.read("a.txt")]).toEqual(["", "old"]);
  expect(app.git("worktree", "list").split("\n")).toHaveLength(2);
});

test.each(["SIGINT", "SIGTERM"])("%s during a fan-out leaves no process and no worktree", async (signal) => {
  await using app = new App({ git: true });
  const sleeper = (n) => [bash(`echo $$ > ${app.home}/pid${n}; exec sleep 60`)];
  const play = scripts({
    go: [calls(...["p1", "p2", "p3"].map((prompt) => task(prompt, { isolation: "worktree" })))],
    p1: sleeper(1),
    p2: sleeper(2),
    p3: sleeper(3),
  });
  app.server.script.push(play, play, play, play);
  const running = app.start(["-p", "go", "--dangerously-skip-permissions"]);
  void running.end();
  const pidFiles = () =>
    readdirSync(app.home).filter((name) => name.startsWith("pid") && Bun.file(`${app.home}/${name}`).size > 0);
  await eventually(
    () => pidFiles().length === 3,
    () => "three commands",
  );
  await running.kill(signal);
  for (const name of pidFiles()) expect(isAlive(await Bun.file(`${app.home}/${name}`).text())).toBe(false);
  expect([app.git("worktree", "list").split("\n").length, app.git("branch", "--list", "chanto/*")]).toEqual([1, ""]);
});

test("--agent drives the main session with its prompt, tools and first words", async () => {
  await using app = new App({ otherwise: "ok" });
  const agents = JSON.stringify({
    qa: { description: "d", prompt: "You test.", tools: ["Read"], initialPrompt: "Begin." },
  });
  await app.print("go", "--agents", agents, "--agent", "qa", "--system-prompt", "First.");
  expect(app.server.last).toMatchObject({
    system: "First.\n\nYou test.",
    tools: ["Read"],
    userText: expect.stringMatching(/Begin\.\s*go$/),
  });
  expect(await app.print("go", "--agent", "nobody")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no agent type"),
  });
});

test("/btw answers mid-turn in an overlay, stays out of the conversation, and forks an agent", async () => {
  const gate = Promise.withResolvers();
  await using app = new App({ script: [() => gate.promise, "Because of X.", "Fork's report."], otherwise: "ok" });
  const session = await app.open();
  const turn = session.submit("main task");
  await app.server.request(0);
  const aside = session.submit("/btw why?");
  const { interaction } = await session.event(
    "interaction",
    ({ interaction }) => interaction.view.text === "Because of X.",
  );
  expect(session.all("interaction")[0].interaction.view.text).toContain("Asking");
  await session.client.send("answer", { id: interaction.id, answer: { values: [], action: "fork" } });
  await aside;
  expect((await app.server.request(2)).userText).toMatch(/main task.*why\?.*Because of X/s);
  await session.event("queue", ({ queued }) => queued.length > 0);
  gate.resolve(call("Glob", { pattern: "*" }));
  await turn;
  expect(app.server.last.userText).toContain("Fork's report.");
  expect(app.server.last.raw).not.toContain("Because of X");
});

test("/btw knows of the call that is running, and gets its answer from a model that reaches for a tool", async () => {
  const reach = { text: "Let me look.", ...bash("touch ran") };
  await using app = new App({ script: [bash("sleep 60"), reach, "It sleeps."] });
  const session = await app.open({ ...BYPASS, frontend: "plain" });
  void session.submit("main task");
  await session.event("call-start");
  await session.submit("/btw what is running?");
  expect(app.server.last.userText).toContain("sleep 60");
  expect([session.views.at(-1).text, app.exists("ran")]).toEqual(["It sleeps.", false]);
});
