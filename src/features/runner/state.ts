import { join } from "node:path";
import { readTable } from "../../config/read.ts";
import { replaceFile } from "../../config/write.ts";
import { tryLock, waitForLock } from "../../platform/lock.ts";
import { chantoHome } from "../../platform/paths.ts";

const KEPT_STARTS = 200;
const LOCK_PATIENCE_MS = 120_000;

/** What the runner remembers between ticks, and between its own runs. */
export interface State {
  /** The projects whose jobs the user has enabled. */
  projects: string[];
  /** For each scheduled job, the time that its next slot is counted from. */
  since: Record<string, number>;
  /** Each job's latest run. */
  runs: Record<string, string>;
  /** The digest of each job's token. */
  tokens: Record<string, string>;
  starts: { time: number; job: string; run?: string; resumed?: boolean; problem?: string }[];
}

const file = (name: string): string => join(chantoHome(), "runner", name);

export function readState(): State {
  return { projects: [], since: {}, runs: {}, tokens: {}, starts: [], ...readTable(file("state.json")) };
}

/** One process at a time, so that no two start the same job. */
export async function changeState<Result>(change: (state: State) => Result | Promise<Result>): Promise<Result> {
  using _ = await waitForLock(file("state.lock"), AbortSignal.timeout(LOCK_PATIENCE_MS));
  const state = readState();
  const before = JSON.stringify(state);
  try {
    return await change(state);
  } finally {
    const after = JSON.stringify({ ...state, starts: state.starts.slice(-KEPT_STARTS) });
    if (after !== before) replaceFile(file("state.json"), after);
  }
}

/** Held for as long as `chanto runner` runs. */
export function tryRunnerLock(): Disposable | undefined {
  return tryLock(file("runner.lock"));
}
