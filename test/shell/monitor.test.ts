import { expect, test } from "bun:test";
import { App, call, eventually, stallAfter } from "../support/index.ts";

const BYPASS = { overrides: { mode: "bypassPermissions" } };
const statusOf = async (session) => (await session.client.snapshot()).status;
const heard = (app, text) => eventually(() => app.server.last.userText.includes(text));

test("a monitor wakes an idle session with whole lines, and tells of its end once", async () => {
  const command =
    "until [ -e go ]; do sleep 0.05; done; printf 'one\\ntw'; until [ -e on ]; do sleep 0.05; done; echo o; exit 3";
  await using app = new App({ script: [call("Monitor", { command, description: "log" })], otherwise: "ok" });
  const session = await app.open(BYPASS);
  await session.submit("watch");
  app.write({ go: "" });
  await heard(app, "Monitor bash_1 (log):\none\n\nThis is");
  app.write({ on: "" });
  await heard(app, "two\n[Ended: Failed · exit 3]");
  expect(app.server.last.userText).not.toContain("Background job");
});

test("print mode waits for a monitor, up to its time limit", async () => {
  await using app = new App({
    script: [call("Monitor", { command: "echo up; sleep 60", timeout_ms: 1500 })],
    otherwise: ({ userText }) => (userText.includes("Timed out") ? "over" : "waiting"),
  });
  const session = await app.open({ ...BYPASS, frontend: "print" });
  expect((await session.submit("watch")).text).toBe("over");
  expect((await statusOf(session)).jobs).toEqual([]);
});

test("a monitor that floods is stopped", async () => {
  await using app = new App({
    script: [call("Monitor", { command: "while :; do seq 9999; sleep 0.1; done" })],
    otherwise: "ok",
  });
  const session = await app.open({ ...BYPASS, frontend: "print" });
  await session.submit("watch");
  expect(app.server.last.userText).toContain("Stopped for printing too much");
  expect(app.server.last.userText.length).toBeLessThan(60_000);
});

test.each(["Bash", "Bash(touch:*)"])("the deny rule %s holds for a monitor", async (rule) => {
  await using app = new App({
    config: `[permissions]\ndeny = ["${rule}"]`,
    script: [call("Monitor", { command: "touch ran" }), "ok"],
  });
  const session = await app.open({ ...BYPASS, tools: ["Monitor"] });
  expect((await session.submit("watch")).denials).toHaveLength(1);
});

test("TaskStop stops a background agent by its name", async () => {
  const main = [
    call("Task", { description: "slow", prompt: "dawdle", run_in_background: true }),
    call("TaskStop", { task_id: "agent_1" }),
  ];
  await using app = new App({
    otherwise: ({ tools }) => (tools.includes("Task") ? (main.shift() ?? "ok") : stallAfter("")),
  });
  const session = await app.open();
  await session.submit("go");
  expect(app.server.last.lastResult).toBe("Stopped agent_1.");
  expect((await statusOf(session)).agents).toMatchObject([{ state: "stopped" }]);
});
