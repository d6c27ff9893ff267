import { alarm, DAY_MS } from "../../platform/clock.ts";
import { waitFor } from "../../platform/process.ts";
import type { SessionRuntime } from "../../session/runtime.ts";
import { untilIdle } from "./idle.ts";

/** Whatever repeats ends after this long, in case it has been forgotten. */
export const LIFETIME_MS = 7 * DAY_MS;

/** Resolves to true once `time` has come and the session is idle, or to false if `signal` aborts first. */
export async function untilDue(runtime: SessionRuntime, time: number, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return false;
  const { promise, resolve } = Promise.withResolvers<void>();
  const cancel = alarm(time, resolve);
  await waitFor(promise, undefined, signal);
  cancel();
  return untilIdle(runtime, signal);
}
