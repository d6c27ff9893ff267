import { expect, test } from "bun:test";
import { readJobs } from "../../src/features/runner/jobs.ts";
import { Scheduler } from "../../src/features/runner/scheduler.ts";
import { FakeClock } from "../support/fake-clock.ts";
import { Scratch, stallAfter, writeFiles } from "../support/index.ts";
import { RunsApp } from "./support.ts";

const HOUR = 3_600_000;
const job = (name: string, more = "") => `[[job]]\nname = "${name}"\nprompt = "do ${name}"\n${more}\n`;

/** The user's own jobs, in New York, with a scheduler that only notes what it would start. */
function rig(start: string, jobs: string) {
  const stack = new AsyncDisposableStack();
  const scratch = stack.use(new Scratch({ env: { TZ: "America/New_York" } }));
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  stack.use(scratch.enter());
  stack.defer(() => {
    process.env.TZ = zone;
  });
  const clock = stack.use(new FakeClock(start));
  const setJobs = (text: string) => writeFiles(scratch.chantoHome, { "runner.toml": text });
  setJobs(jobs);
  const [starts, said]: [string[], string[]] = [[], []];
  const scheduler = new Scheduler(
    async ({ name }) => `${starts.push(`${name} ${new Date(clock.now()).toISOString().slice(5, 16)}`)}`,
    (text) => said.push(text),
  );
  async function pass(ms: number) {
    for (const end = clock.now() + ms; clock.now() < end; clock.advance(HOUR / 2)) await scheduler.tick();
  }
  return Object.assign(stack, { clock, starts, said, scheduler, pass, setJobs });
}

test.each([
  ["skips", "2027-03-13T05:00Z", "30 2 * * *", ["03-13T07:30", "03-14T07:00", "03-15T06:30"]],
  ["repeats", "2027-11-06T04:00Z", "30 1 * * *", ["11-06T05:30", "11-07T05:30", "11-08T06:30"]],
])("a time that daylight saving %s runs once that day", async (_, start, schedule, times) => {
  await using it = rig(start, job("night", `cwd = "."\nschedule = "${schedule}"`));
  await it.pass(70 * HOUR);
  expect(it.starts).toEqual(times.map((time) => `night ${time}`));
});

test("an interval starts at once, and the slots that a sleep missed run once", async () => {
  const jobs = job("often", 'cwd = "."\nschedule = "2h"') + job("hourly", 'cwd = "."\nschedule = "0 * * * *"');
  await using it = rig("2027-06-01T12:10Z", jobs + job("manual", 'cwd = "."'));
  const stop = new AbortController();
  const running = it.scheduler.run(stop.signal);
  const glance = async () => {
    while (it.clock.pending === 0) await Bun.sleep(1);
    it.clock.advance(30_000);
    while (it.clock.pending === 0) await Bun.sleep(1);
  };
  await glance();
  it.clock.sleep(9 * HOUR);
  for (let count = 0; count < 3; count++) await glance();
  stop.abort();
  await running;
  expect(it.starts).toEqual(["often 06-01T12:10", "often 06-01T21:11", "hourly 06-01T21:11"]);
  expect(it.clock.pending).toBe(0);
});

test("a broken file is named once, and read again when it is mended", async () => {
  await using it = rig("2027-06-01T12:00Z", job("a", 'cwd = "."\nshedule = "1d"'));
  await it.pass(HOUR);
  expect(it.said).toEqual([expect.stringMatching(/runner\.toml: job: number 1: .*shedule/)]);
  it.setJobs(`\uFEFF${job("a", 'cwd = "."\nschedule = "1d"').replaceAll("\n", "\r\n")}`);
  await it.pass(HOUR);
  expect(it.starts).toHaveLength(1);
});

test.each([
  [job("a") + job("a"), "two jobs"],
  [job("a", 'cwd = "/"'), "takes no cwd"],
  [job("a", 'mode = "bypassPermissions"'), "bypass"],
  [job("a", 'schedule = "often"'), "not a cron expression"],
])("a project's file is refused: %#", async (text, reason) => {
  await using scratch = new Scratch({ files: { ".chanto/runner.toml": text } });
  expect(() => readJobs(scratch.project)).toThrow(reason);
});

test("a project's job needs trust and enabling, starts a run with its overrides, and never overlaps", async () => {
  const files = { ".chanto/runner.toml": job("lint", 'schedule = "1s"\nmodel = "other"\nmax_minutes = 5') };
  await using app = new RunsApp({ files, script: [stallAfter()], models: ["scripted", "other"] });
  expect(await app.says("runner", "enable")).toContain("not trusted");
  await app.run(["trust"]);
  expect(await app.says("runner", "--once", "--dry-run")).toContain("No job is due");
  await app.run(["runner", "enable"]);
  expect(await app.says("runner", "--once", "--dry-run")).toContain("Would start the job lint");
  const runner = app.start(["runner"]);
  await runner.sees("Started the job lint");
  expect((await app.server.request(0)).model).toBe("other");
  expect(await app.says("runner", "trigger", "lint")).toContain("still at work");
  expect(await app.says("-p", "/schedule")).toMatch(/lint\s+1s.*running[\s\S]*runner is running/);
  expect((await runner.kill("SIGINT")).code).toBe(0);
  expect(await app.says("runner", "logs", "lint")).toContain("running");
  expect(app.runs.map(({ limits }) => limits.max_minutes)).toEqual([5]);
});
