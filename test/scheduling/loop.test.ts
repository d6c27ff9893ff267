import { expect, test } from "bun:test";
import { FakeClock } from "../support/fake-clock.ts";
import { App, call, eventually } from "../support/index.ts";

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const START = "2027-01-04T10:00:00";
const statusOf = async (session) => (await session.client.snapshot()).status;
const promptsOf = async (session) =>
  (await session.entries()).filter(({ kind }) => kind === "user").map(({ content }) => content[0].text);

/** Moves the clock on, and waits for whatever that started. */
async function pass(clock, session, ms) {
  clock.advance(ms);
  await Bun.sleep(20);
  await eventually(async () => !(await statusOf(session)).busy);
}

test("a loop runs now and at each interval, catches up on nothing after a sleep, and ends after 7 days", async () => {
  using clock = new FakeClock(START);
  await using app = new App({ otherwise: "fine" });
  const session = await app.open();
  await session.submit("/loop 5m check");
  await pass(clock, session, 0);
  expect((await statusOf(session)).loop).toEqual({ nextAt: clock.now() + 5 * MINUTE });
  await pass(clock, session, 5 * MINUTE - 1);
  expect(await promptsOf(session)).toEqual(["check"]);
  await pass(clock, session, 1);
  clock.sleep(DAY + MINUTE);
  await pass(clock, session, MINUTE);
  await pass(clock, session, MINUTE);
  expect(await promptsOf(session)).toEqual(["check", "check", "check"]);
  await session.submit("/loop status");
  expect(session.views.at(-1).text).toStartWith("Looping every 5m: check\n3 runs so far · next at 10:12");
  clock.sleep(6 * DAY);
  await pass(clock, session, MINUTE);
  expect([(await statusOf(session)).loop, app.server.requests.length, clock.pending]).toEqual([null, 3, 0]);
});

test("runs that come due during a turn make one run after it", async () => {
  using clock = new FakeClock(START);
  const gate = Promise.withResolvers();
  await using app = new App({ script: ["first", () => gate.promise], otherwise: "fine" });
  const session = await app.open();
  await session.submit("/loop 1m check");
  await pass(clock, session, 0);
  const turn = session.submit("mine");
  await app.server.request(1);
  clock.advance(10 * MINUTE);
  gate.resolve("done");
  await turn;
  await pass(clock, session, 0);
  expect(await promptsOf(session)).toEqual(["check", "mine", "check"]);
});

test("a self-paced loop follows the model within limits, falls back once, and then ends", async () => {
  using clock = new FakeClock(START);
  await using app = new App({
    script: [call("ScheduleWakeup", { delay_secs: 9999, reason: "slow" })],
    otherwise: "ok",
  });
  const session = await app.open();
  await session.submit("/loop watch");
  await pass(clock, session, 0);
  expect(app.server.requests[0].userText).toContain("call ScheduleWakeup");
  expect((await statusOf(session)).loop.nextAt).toBe(clock.now() + 60 * MINUTE);
  await pass(clock, session, 60 * MINUTE);
  expect((await statusOf(session)).loop.nextAt).toBe(clock.now() + 20 * MINUTE);
  await pass(clock, session, 20 * MINUTE);
  expect([(await statusOf(session)).loop, (await promptsOf(session)).length]).toEqual([null, 3]);
  expect(new Set(app.server.requests.map(({ tools }) => tools.join())).size).toBe(1);
});

test("the model, an interrupt, /loop stop and /clear each end a loop", async () => {
  using clock = new FakeClock(START);
  await using app = new App({ script: [call("ScheduleWakeup", { stop: true })], otherwise: "ok" });
  const session = await app.open();
  const endings = [
    () => {},
    () => session.client.send("interrupt"),
    () => session.submit("/loop stop"),
    () => session.submit("/clear"),
  ];
  for (const end of endings) {
    await session.submit("/loop watch");
    await pass(clock, session, 0);
    await end();
    expect([(await statusOf(session)).loop, clock.pending]).toEqual([null, 0]);
  }
});

test("loop.md is read again for each run and is never a command, while a typed command runs", async () => {
  using clock = new FakeClock(START);
  await using app = new App({ otherwise: "ok" });
  const session = await app.open();
  await session.submit("/loop 1m");
  await pass(clock, session, 0);
  app.write({ ".claude/loop.md": "\uFEFF!touch ran\r\n" });
  await pass(clock, session, MINUTE);
  expect(await promptsOf(session)).toEqual([expect.stringContaining("pull request"), "!touch ran"]);
  expect(app.exists("ran")).toBe(false);
  await session.submit("/loop 1m /peers");
  await pass(clock, session, 0);
  expect(session.views.at(-1).text).toBe("No other session is open in this project.");
  expect((await session.submit("/loop 1m /peerz")).problem.fix).toBe("Did you mean /peers?");
});

test("a scheduled task is approved, fires as plain text, and a recurring one has a last run", async () => {
  using clock = new FakeClock(START);
  await using app = new App({
    script: [
      call("CronCreate", { cron: "0 15 * * *", prompt: " /clear" }),
      call("CronCreate", { cron: "0 15 * * *", prompt: "tea", recurring: false }),
      call("CronCreate", { cron: "0 16 * * *", prompt: "walk" }),
      call("CronCreate", { cron: "0 12 * * *", prompt: "never" }),
      call("CronDelete", { id: "cron_3" }),
      call("CronList"),
    ],
    otherwise: "ok",
  });
  const session = await app.open({}, Array(3).fill({ decision: "allow" }));
  await session.submit("go");
  expect(session.all("interaction")).toHaveLength(3);
  expect(app.server.last.results[0].text).toContain("cannot start with");
  expect(app.server.last.lastResult).toBe(
    'cron_1: Runs once, at 15:00. tea\ncron_2: Repeats on "0 16 * * *" for 7 days, next at 16:00. walk',
  );
  await pass(clock, session, 300 * MINUTE);
  await pass(clock, session, 60 * MINUTE);
  clock.sleep(8 * DAY);
  await pass(clock, session, MINUTE);
  expect((await promptsOf(session)).slice(1)).toEqual([
    "Scheduled task cron_1: tea",
    "Scheduled task cron_2: walk",
    "Scheduled task cron_2, last run: walk",
  ]);
  expect(clock.pending).toBe(0);
});

test.each([
  ["print mode", { frontend: "print" }, {}],
  ["CLAUDE_CODE_DISABLE_CRON", {}, { CLAUDE_CODE_DISABLE_CRON: "1" }],
])("%s has no scheduling", async (_, launch, env) => {
  await using app = new App({ env });
  const session = await app.open(launch);
  expect((await session.client.send("tools")).join()).not.toMatch(/Cron|Wakeup/);
  expect((await session.submit("/loop 1m x")).outcome).toBe("failed");
});
