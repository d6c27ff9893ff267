import { Cron } from "croner";
import { Failure } from "../protocol/problem.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./clock.ts";

const UNIT_MS: Record<string, number> = { s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };
const INTERVAL = /^(\d+(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)$/i;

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
