import { join } from "node:path";
import type { Settings } from "../../config/schema.ts";
import { replaceFile } from "../../config/write.ts";
import { namesIn, statOf, textIn } from "../../platform/disk.ts";
import { tryLock } from "../../platform/lock.ts";
import { chantoHome } from "../../platform/paths.ts";
import type { Launch } from "../../protocol/launch.ts";
import { Failure, type Problem } from "../../protocol/problem.ts";
import type { RunInfo } from "../../protocol/server.ts";
import type { Spend } from "../../protocol/usage.ts";
import type { Worktree } from "../../workspace/worktrees.ts";

export type RunState = RunInfo["state"];

/** A background run, as `run.json` holds it. Only the holder of the run's lock writes it. */
export interface Run {
  id: string;
  task: string;
  /** What started it, where that was not the user: "job nightly". */
  label?: string;
  state: RunState;
  created: number;
  /** When its latest worker was started. */
  launched: number;
  ended?: number;
  /** The worker's, once it holds the lock. */
  pid?: number;
  /** `base` has the uncommitted files that it started with; its own work comes after that. */
  worktree: Worktree;
  /** The commit that the checkout was at. */
  head: string;
  fromBranch?: string;
  launch: Launch;
  limits: Settings["background"];
  notify: Settings["notify"];
  sessionId?: string;
  /** The prompt that the model has yet to get. */
  next?: string;
  resumePrompt?: string;
  /** Since it was started or last given a new allowance, without queueing and waiting. */
  workedMs: number;
  spend: Spend;
  /** What it is waiting to be told. */
  question?: string;
  /** The model's last answer. */
  report?: string;
  /** Why it did not finish. */
  problem?: string;
  /** What the project's checks said, if they ran. */
  verdict?: "verified" | "not verified";
  checks?: string;
  /** What it had cost when it was last given a new allowance. */
  spentBefore?: number;
  /** Its last commit, and the last that has been applied. */
  tip?: string;
  applied?: string;
}

/** How long a worker may take to pick up its lock. */
export const START_GRACE_MS = 30_000;

export const RUN_ID = /^[0-9a-f]{8}$/;

export function runsFolder(): string {
  return join(chantoHome(), "runs");
}

export function runFile(
  id: string,
  name: "run.json" | "events.jsonl" | "worker.log" | "lock" | "socket" | "stop",
): string {
  return join(runsFolder(), id, name);
}

export function isActive({ state }: Run): boolean {
  return state === "queued" || state === "running" || state === "needs-input";
}

export function saveRun(run: Run): Run {
  replaceFile(runFile(run.id, "run.json"), `${JSON.stringify(run, null, 2)}\n`);
  return run;
}

/** The record as it was written, which may claim a worker that has died. */
export function savedRun(id: string): Run | undefined {
  try {
    const run: Run = JSON.parse(textIn(runFile(id, "run.json")));
    const texts = [run.task, run.state, run.worktree.root, run.worktree.path, run.worktree.branch];
    const isWhole = texts.every((text) => typeof text === "string") && run.launch && run.limits && run.spend;
    return run.id === id && isWhole ? run : undefined;
  } catch {
    return undefined;
  }
}

/** For whoever holds the lock, and so knows that no worker does. */
export function withoutWorker(run: Run): Run {
  const starting = run.pid === undefined && Math.abs(Date.now() - run.launched) < START_GRACE_MS;
  if (!isActive(run) || starting) return run;
  return { ...run, state: "interrupted", question: undefined, problem: "Its process ended unexpectedly." };
}

/** The run as it is now. */
export function readRun(id: string): Run | undefined {
  const seen = savedRun(id);
  if (!seen || !isActive(seen)) return seen;
  using lock = tryLock(runFile(id, "lock"));
  const run = savedRun(id);
  return run && lock ? withoutWorker(run) : run;
}

function runIds(): string[] {
  return namesIn(runsFolder()).filter((name) => RUN_ID.test(name));
}

/** Newest first. */
export function listRuns(): Run[] {
  return runIds()
    .flatMap((id) => readRun(id) ?? [])
    .sort((a, b) => b.created - a.created);
}

function unreadable(id: string): Problem {
  return {
    message: `The record ${runFile(id, "run.json")} cannot be read.`,
    fix: `The run's work is on the branch chanto/run/${id}, and in its worktree: see git worktree list. To forget the run, delete the record's folder.`,
  };
}

/** About the runs that `listRuns` has to leave out. */
export function damagedRuns(): Problem[] {
  return runIds()
    .filter((id) => statOf(runFile(id, "run.json")) && !savedRun(id))
    .map(unreadable);
}

/** By its id, or the start of it. */
export function findRun(wanted: string): Run {
  const ids = runIds().filter((id) => wanted && id.startsWith(wanted.toLowerCase()));
  if (ids.length > 1) throw new Failure(`"${wanted}" could be any of these runs: ${ids.join(", ")}.`);
  const [id] = ids;
  const run = id && readRun(id);
  if (run) return run;
  if (id) {
    const { message, fix } = unreadable(id);
    throw new Failure(message, { fix });
  }
  throw new Failure(`There is no run "${wanted}".`, { fix: "chanto runs lists them." });
}
