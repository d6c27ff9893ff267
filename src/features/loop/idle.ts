import type { SessionRuntime } from "../../session/runtime.ts";

/** Resolves to true once no turn is running and no dialog is open, or to false if `signal` aborts first. */
export function untilIdle(runtime: SessionRuntime, signal: AbortSignal): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const check = (): void => {
    if (!signal.aborted && (runtime.status.busy || runtime.interactions.open.length > 0)) return;
    unsubscribe();
    signal.removeEventListener("abort", check);
    resolve(!signal.aborted);
  };
  const unsubscribe = runtime.events.subscribe(runtime.events.seq, check);
  signal.addEventListener("abort", check);
  check();
  return promise;
}
