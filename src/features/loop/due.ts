import { alarm } from "../../platform/schedule.ts";
import type { SessionRuntime } from "../../session/runtime.ts";
import { untilIdle } from "./idle.ts";

/** Whatever repeats ends after this long, in case it has been forgotten. */
export const LIFETIME_MS = 7 * 24 * 60 * 60_000;

/** Resolves to true once `time` has come and the session is idle, or to false if `signal` aborts first. */
export async function untilDue(runtime: SessionRuntime, time: number, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return false;
  const { promise, resolve } = Promise.withResolvers<void>();
  const ring = (): void => resolve();
  const cancel = alarm(time, ring);
  signal.addEventListener("abort", ring);
  await promise;
  cancel();
  signal.removeEventListener("abort", ring);
  return untilIdle(runtime, signal);
}
