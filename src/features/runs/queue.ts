import { join } from "node:path";
import { tryLock } from "../../platform/lock.ts";
import { listRuns, type Run, readRun, runsFolder } from "./record.ts";

const POLL_MS = 200;

/** Waits for one of the places that `max_parallel` allows, behind the runs that were queued first. */
export async function takePlace(run: Run, signal: AbortSignal): Promise<Disposable> {
  const { max_parallel } = run.limits;
  const isAhead = (other?: Run): boolean =>
    other?.state === "queued" && other.launched < run.launched && other.limits.max_parallel >= max_parallel;
  for (let ahead = listRuns().filter(isAhead); ; await Bun.sleep(POLL_MS)) {
    signal.throwIfAborted();
    ahead = ahead.filter(({ id }) => isAhead(readRun(id)));
    for (let place = 0; place < max_parallel && ahead.length === 0; place++) {
      const lock = tryLock(join(runsFolder(), "places", String(place)));
      if (lock) return lock;
    }
  }
}
