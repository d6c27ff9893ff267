import { expect, setSystemTime, test } from "bun:test";
import { App, call, calls, stallAfter } from "../support/index.ts";
import { costing, pricedApp, shown } from "./priced.ts";

const look = (pattern: string) => call("Glob", { pattern });
const task = (n: number): [string, Record<string, unknown>] => [
  "Task",
  { description: `part ${n}`, prompt: `Do part ${n}` },
];
const fanOut = calls(task(1), task(2), task(3));
const headless = { frontend: "print" as const, attends: [] };

test("--max-budget-usd ends a print run as Claude Code does, and sends nothing more", async () => {
  await using app = pricedApp({ script: [costing(0.6, look("a")), costing(0.25, look("b")), costing(0.2, look("c"))] });
  const { stdout, stderr, code } = await app.print("go", "--max-budget-usd", "1", "--output-format", "json");
  expect(JSON.parse(stdout)).toMatchObject({ subtype: "error_max_budget_usd", terminal_reason: "budget_exhausted" });
  expect([code, app.server.requests.length]).toEqual([1, 3]);
  expect(stderr).toContain("60% used: $0.60 of $1.00");
  expect(stderr).toContain("85% used");
  expect((await app.print("go", "--max-cost", "0")).stderr).toContain("not an amount above 0");
});

test("a subagent's requests are checked and counted", async () => {
  await using app = pricedApp({
    config: "[spend]\nmax_cost_usd = 1",
    script: [costing(0.1, calls(task(1))), costing(0.9, look("a"))],
  });
  const session = await app.open(headless);
  expect(await session.submit("go")).toMatchObject({ outcome: "failed", problem: { code: "budget" } });
  expect(app.server.requests.length).toBe(2);
  expect(await shown(session, "/cost")).toMatch(/general-purpose 1 90k 0% 0 \$0\.90\nmain 1 10k 0% 0 \$0\.10/);
});

test("the user may go on past a budget, and is asked again later", async () => {
  const script = [costing(1, look("a")), costing(0.3, look("b")), costing(0.3, look("c"))];
  await using app = pricedApp({ config: "[spend]\nsession_usd = 1", script });
  const session = await app.open({}, [true, false]);
  expect((await session.submit("go")).problem?.message).toBe("The session's budget of $1.00 is used up: $1.60 spent.");
  expect([session.all("interaction").length, app.server.requests.length]).toEqual([2, 3]);
});

test("parallel agents share one budget question, and one refusal", async () => {
  await using app = pricedApp({
    config: "[spend]\nsession_usd = 1\nconfirm_over_usd = 1000",
    script: [costing(1, fanOut)],
  });
  const session = await app.open({}, [false]);
  expect((await session.submit("go")).problem).toMatchObject({ code: "budget" });
  expect([session.all("interaction").length, app.server.requests.length]).toEqual([1, 1]);
});

test("a day's and a month's budget span sessions, outlive a deleted one, and start again", async () => {
  using _ = { [Symbol.dispose]: () => setSystemTime() };
  await using app = pricedApp({ config: "[spend]\nday_usd = 1\nmonth_usd = 2", otherwise: costing(1) });
  const session = await app.open(headless);
  const tryOn = async (month: number, day: number) => {
    setSystemTime(new Date(2030, month, day, 23, 59));
    const { sessionId } = (await session.client.snapshot()).status;
    const { problem, outcome } = await session.submit("go");
    await session.submit("/clear");
    expect((await session.submit(`/sessions delete ${sessionId}`)).problem).toBeUndefined();
    return problem?.message.split(" of ")[0] ?? outcome;
  };
  const days = [await tryOn(0, 1), await tryOn(0, 1), await tryOn(0, 2), await tryOn(0, 31), await tryOn(1, 1)];
  expect(days).toEqual(["completed", "Today's budget", "completed", "This month's budget", "completed"]);
});

test("an unknown price is never shown as zero, and a budget says that it cannot hold", async () => {
  await using app = new App({
    wire: "messages",
    models: ["claude-sonnet-99"],
    config: "[spend]\nsession_usd = 1",
    otherwise: "Hi.",
  });
  const session = await app.open(headless);
  await session.submit("go");
  expect(session.notices.join()).toMatch(/cannot be enforced for \S+claude-sonnet-99/);
  for (const command of ["/cost", "/usage today", "/stats", "/status", "/insights"]) {
    const text = await shown(session, command);
    expect(text).toContain("unknown");
    expect(text).not.toContain("$0");
  }
});

test.each([
  ["go", ["big", "big", "big"]],
  ["cheaper", ["small", "small", "small"]],
  ["cap", ["big", "big"]],
  ["cancel", []],
])("a costly fan-out asks once, and %s is obeyed", async (choice, models) => {
  await using app = pricedApp({ config: '[spend]\ncheap_model = "small"', script: [fanOut], otherwise: "Done." });
  const session = await app.open({}, [{ values: [choice] }]);
  await session.submit("go");
  expect(session.all("interaction").length).toBe(1);
  expect(app.server.requests.slice(1, -1).map(({ model }) => model)).toEqual(models);
});

test("the guard asks again only once the estimate has doubled", async () => {
  const two = calls(task(1), task(2));
  const many = calls(...[1, 2, 3, 4, 5].map(task));
  await using app = pricedApp({
    config: "[spend]\nconfirm_over_usd = 0.001",
    script: ["Hi."],
    otherwise: ({ messages }) =>
      ({ one: calls(task(1)), two, many })[messages.at(-1)?.text.split("\n").at(-1) ?? ""] ?? "Done.",
  });
  const session = await app.open({}, [{ values: ["go"] }, { values: ["go"] }]);
  const asked: number[] = [];
  for (const prompt of ["hi", "one", "two", "two", "many"]) {
    await session.submit(prompt);
    asked.push(session.all("interaction").length);
  }
  expect(asked).toEqual([0, 0, 1, 1, 2]);
});

test.each([
  ["warn", 5],
  ["stop", 2],
])("with nobody to ask, non_interactive = %s", async (choice, requests) => {
  await using app = pricedApp({
    config: `[spend]\nnon_interactive = "${choice}"`,
    script: [fanOut],
    otherwise: "Done.",
  });
  const session = await app.open(headless);
  await session.submit("go");
  expect(app.server.requests.length).toBe(requests);
  expect(choice === "warn" ? session.notices.join() : app.server.requests[1]?.lastResult).toContain(
    "3 agents in parallel could cost about $",
  );
});

test("each costly pattern is pointed out once, and never for a free model", async () => {
  const read = (usd: number) => costing(usd, calls(["Read", { file_path: "a.txt" }], ["Glob", { pattern: `${usd}` }]));
  const script = () => [read(0.1), read(0.2), read(0.25), read(0.6), read(0.61), calls(...[1, 2, 3, 4].map(task))];
  const options = {
    files: { "a.txt": "text\n" },
    window: 100_000,
    otherwise: "Done.",
    config: "[spend]\nconfirm_over_usd = 1000",
  };
  const noticesOf = async (app: App) => {
    await using _ = app;
    const session = await app.open();
    await session.submit("go");
    return session.notices;
  };
  expect(await noticesOf(pricedApp({ ...options, script: script() }))).toEqual([
    expect.stringContaining("a.txt has been read 3 times"),
    expect.stringContaining("60% of the window"),
    expect.stringContaining("in the last minute"),
    expect.stringContaining("4 agents are working"),
  ]);
  expect(await noticesOf(new App({ ...options, script: script() }))).toEqual([]);
});

test("an interrupted reply counts towards the budget", async () => {
  await using app = pricedApp({ config: "[spend]\nsession_usd = 0.001", script: [stallAfter("Thinking")] });
  const session = await app.open(headless);
  const first = session.submit("go");
  await session.event("text");
  await session.client.send("interrupt");
  expect((await first).spend.costUsd).toBeGreaterThan(0.001);
  expect((await session.submit("again")).problem?.code).toBe("budget");
  expect(app.server.requests).toHaveLength(1);
});

test("a model that has a price is not warmed", async () => {
  await using app = pricedApp({ script: ["Hello"] });
  const session = await app.open();
  await session.client.send("typing");
  await Bun.sleep(300);
  expect((await session.submit("hi")).text).toBe("Hello");
  expect(app.server.requests).toHaveLength(1);
});
