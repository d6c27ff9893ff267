import { Cron } from "croner";
import { Failure } from "../protocol/problem.ts";

export const MINUTE_MS = 60_000;
const UNIT_MS: Record<string, number> = { s: 1000, m: MINUTE_MS, h: 60 * MINUTE_MS, d: 24 * 60 * MINUTE_MS };
const INTERVAL = /^(\d+(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)$/i;
/** The longest that an alarm stays silent after the machine wakes. */
const GLANCE_MS = 30_000;

export interface Clock {
  /** The wall clock, which goes on while the machine sleeps. */
  now(): number;
  /** A timer, which may stand still while the machine sleeps. Returns what cancels it. */
  after(ms: number, run: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
};

/** The first run later than `after`, or nothing if there is no other. Times are as from `Date.now()`. */
export type Schedule = (after: number) => number | undefined;

/** The milliseconds in "30m" or "2 hours". */
export function parseInterval(text: string): number | undefined {
  const [, count, unit = ""] = INTERVAL.exec(text.trim()) ?? [];
  return count === undefined ? undefined : Number(count) * (UNIT_MS[unit.charAt(0).toLowerCase()] ?? 0);
}

/** Five fields, in local time. A fixed time that daylight saving skips or repeats runs once that day. */
export function cronSchedule(pattern: string): Schedule {
  const refuse = (why: string): Failure =>
    new Failure(`${JSON.stringify(pattern)} is not a cron expression: ${why}`, {
      fix: 'Give minute, hour, day, month and weekday, as in "30 9 * * 1-5".',
    });
  // croner would take it for a date.
  if (pattern.includes(":")) throw refuse("it holds a colon.");
  try {
    const cron = new Cron(pattern.trim(), { mode: "5-part", fixedTimeRule: "no-wildcard" });
    return (after) => cron.nextRun(new Date(after))?.getTime();
  } catch (error) {
    throw refuse((error as Error).message.replace(/^CronPattern: /, ""));
  }
}

/** An interval or a cron expression. Throws a `Failure` for anything else. */
export function parseSchedule(text: string): Schedule {
  const ms = parseInterval(text);
  if (ms === 0) throw new Failure(`The interval ${text} is zero.`, { fix: "Give one such as 30m." });
  return ms === undefined ? cronSchedule(text) : (after) => after + ms;
}

/** Calls `ring` once the wall clock has reached `time`, even if the machine slept meanwhile. Returns what cancels it. */
export function alarm(time: number, ring: () => void, clock: Clock = systemClock): () => void {
  const wait = (): (() => void) =>
    clock.after(Math.min(Math.max(time - clock.now(), 0), GLANCE_MS), () => {
      if (clock.now() >= time) ring();
      else cancel = wait();
    });
  let cancel = wait();
  return () => cancel();
}
