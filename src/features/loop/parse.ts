import { MINUTE_MS } from "../../platform/clock.ts";
import { parseInterval } from "../../platform/schedule.ts";
import { Failure } from "../../protocol/problem.ts";
import { LIFETIME_MS } from "./due.ts";
import type { LoopPlan } from "./loop.ts";

/** Where an interval may stand, in the order that they are tried. */
const PLACES = [
  /^(\d\S*)(?:\s|$)/,
  /^every\s+(\S+)(?:\s|$)/i,
  /^every\s+(\S+\s+\S+)(?:\s|$)/i,
  /\severy\s+((?:[\d.]+\s*)?[a-z]+)\.?$/i,
];

/** "5m check the build", "check the build every 2 hours", or a prompt alone. */
export function parseLoop(args: string): LoopPlan {
  for (const pattern of PLACES) {
    const written = pattern.exec(args)?.[1] ?? "";
    // "every hour" is one hour.
    const ms = parseInterval(/^[a-z]{3}/i.test(written) ? `1${written}` : written);
    if (ms === undefined) continue;
    if (ms === 0 || ms >= LIFETIME_MS)
      throw new Failure(`A loop cannot run every ${written}.`, { fix: "Give an interval from 1m to under 7d." });
    return { intervalMs: Math.ceil(ms / MINUTE_MS) * MINUTE_MS, prompt: args.replace(pattern, "").trim() };
  }
  return { prompt: args };
}
