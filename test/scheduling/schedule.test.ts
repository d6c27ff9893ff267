import { expect, test } from "bun:test";
import { parseLoop } from "../../src/features/loop/parse.ts";
import { alarm } from "../../src/platform/clock.ts";
import { parseSchedule } from "../../src/platform/schedule.ts";
import { FakeClock } from "../support/fake-clock.ts";

const MINUTE = 60_000;

function runsInNewYork(text, from, count) {
  const before = process.env.TZ;
  process.env.TZ = "America/New_York";
  try {
    const schedule = parseSchedule(text);
    let time = Date.parse(from);
    return Array.from({ length: count }, () => {
      time = schedule(time);
      return new Date(time).toISOString().slice(5, 16);
    });
  } finally {
    process.env.TZ = before ?? "UTC";
  }
}

test("a daily time stays local across a daylight-saving change, and an interval stays even", () => {
  expect(runsInNewYork("0 9 * * *", "2027-03-13T00:00Z", 2)).toEqual(["03-13T14:00", "03-14T13:00"]);
  expect(runsInNewYork("1d", "2027-03-13T14:00Z", 2)).toEqual(["03-14T14:00", "03-15T14:00"]);
});

test("a time that is skipped or repeated runs once that day", () => {
  expect(runsInNewYork("30 2 * * *", "2027-03-14T00:00Z", 2)).toEqual(["03-14T07:00", "03-15T06:30"]);
  expect(runsInNewYork("30 1 * * *", "2027-11-07T00:00Z", 2)).toEqual(["11-07T05:30", "11-08T06:30"]);
});

test.each(["", "* * * *", "* * * * * *", "61 * * * *", "2030-01-01T10:00:00", "0m", "soon"])(
  "%j is refused",
  (text) => {
    expect(() => parseSchedule(text)).toThrow(/not a cron expression|is zero/);
  },
);

test("an alarm rings once, soon after the machine wakes, and never early", () => {
  using clock = new FakeClock("2027-01-01T00:00Z");
  let rings = 0;
  alarm(clock.now() + 60 * MINUTE, () => rings++);
  clock.advance(10 * MINUTE);
  expect(rings).toBe(0);
  clock.sleep(300 * MINUTE);
  clock.advance(30_000);
  expect([rings, clock.pending]).toEqual([1, 0]);
});

test.each([
  ["5m check the CI", 5, "check the CI"],
  ["check the CI every 2 hours", 120, "check the CI"],
  ["check the CI every hour", 60, "check the CI"],
  ["every 10 minutes check", 10, "check"],
  ["61s /review", 2, "/review"],
  ["1D", 1440, ""],
  ["30m ping every 5m", 30, "ping every 5m"],
  ["check every PR", undefined, "check every PR"],
  ["3 tests fail", undefined, "3 tests fail"],
  ["", undefined, ""],
])("/loop %s", (args, minutes, prompt) => {
  expect(parseLoop(args)).toEqual({ intervalMs: minutes && minutes * MINUTE, prompt });
});
