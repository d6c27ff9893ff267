import { existsSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { projectGit } from "../../platform/git.ts";
import { waitForLock } from "../../platform/lock.ts";
import { WINDOWS } from "../../platform/system.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import { applyCommits, commitAll, pickCommits } from "../../workspace/commits.ts";
import { branchTip, changeWorktrees } from "../../workspace/worktrees.ts";
import { findRun, isActive, type Run, runFile, savedRun, saveRun, withoutWorker } from "./record.ts";
import { launchWorker } from "./start.ts";

const POLL_MS = 100;
const LOCK_PATIENCE_MS = 10_000;
const STOP_PATIENCE_MS = 15_000;
const SUBJECT_COLUMNS = 72;

/** Resolves once the run has ended. `onChange` hears of each state that it is seen in. Aborting leaves it running. */
export async function awaitRun(id: string, signal?: AbortSignal, onChange?: (run: Run) => void): Promise<Run> {
  for (let last: Run | undefined; ; await Bun.sleep(POLL_MS)) {
    signal?.throwIfAborted();
    const run = findRun(id);
    if (run.state !== last?.state || run.question !== last.question) onChange?.(run);
    if (!isActive(run)) return run;
    last = run;
  }
}

/** Resolves once the worker has saved its work and ended. A run that has ended is left as it is. */
export async function stopRun(id: string): Promise<Run> {
  const run = findRun(id);
  if (!isActive(run)) return run;
  // A worker that is still starting finds the file; to one that is signalled, it tells a stop from a shutdown.
  writeFileSync(runFile(run.id, "stop"), "");
  // On Windows any signal kills at once, so there the worker looks for the file.
  if (!WINDOWS) signalWorker(run.id, "SIGTERM");
  return awaitRun(run.id, AbortSignal.timeout(STOP_PATIENCE_MS)).catch(() => {
    signalWorker(run.id, "SIGKILL");
    return awaitRun(run.id);
  });
}

/** Stops a run for good: one that was interrupted no longer waits to be resumed. */
export async function cancelRun(id: string): Promise<Run> {
  const stopped = await stopRun(id);
  if (stopped.state !== "interrupted") return stopped;
  return withEndedRun(id, (run) => saveRun({ ...run, state: "cancelled", problem: undefined }));
}

function signalWorker(id: string, signal: NodeJS.Signals): void {
  const run = findRun(id);
  try {
    if (isActive(run) && run.pid) process.kill(run.pid, signal);
  } catch {
    // It has just ended.
  }
}

/** Acts on a run that has no worker, and keeps one from starting meanwhile. */
export async function withEndedRun<Result>(id: string, act: (run: Run) => Promise<Result> | Result): Promise<Result> {
  const seen = findRun(id);
  const busy = new Failure(`Run ${seen.id} has not ended.`, {
    fix: `Wait for it, or use: chanto runs stop ${seen.id}`,
  });
  if (isActive(seen)) throw busy;
  using _ = await waitForLock(runFile(seen.id, "lock"), AbortSignal.timeout(LOCK_PATIENCE_MS)).catch(() => {
    throw busy;
  });
  const run = withoutWorker(savedRun(seen.id) ?? seen);
  if (isActive(run)) throw busy;
  return await act(run);
}

/** Carries on in the same conversation and worktree. Only a run that was cut off keeps what is left of its limits. */
export function resumeRun(id: string, prompt?: string): Promise<Run> {
  return withEndedRun(id, (run) => {
    if (!existsSync(run.worktree.path))
      throw new Failure(`The worktree of run ${run.id} is gone.`, {
        fix: `Its commits are on ${run.worktree.branch}.`,
      });
    if (run.state === "done" && !prompt)
      throw new Failure(`Run ${run.id} is done.`, {
        fix: `Say what else to do: chanto runs resume ${run.id} <prompt>`,
      });
    const next = [run.next, prompt].filter(Boolean).join("\n\n") || undefined;
    return launchWorker({
      ...run,
      next,
      ...(run.state !== "interrupted" && { workedMs: 0, spentBefore: run.spend.costUsd }),
    });
  });
}

/** Commits whatever lies loose in the run's worktree, and gives its last commit. */
export async function gatherWork({ worktree, task }: Run): Promise<string> {
  if (existsSync(worktree.path)) return commitAll(worktree, oneLine(task, SUBJECT_COLUMNS));
  return branchTip(worktree);
}

/** Brings the run's new commits into the checkout that it came from. Throws `Conflict`, having changed nothing. */
export function applyRun(id: string): ReturnType<typeof applyCommits> {
  return withEndedRun(id, async (run) => {
    const tip = await gatherWork(run);
    const how = await applyCommits(run.worktree.root, run.applied ?? run.worktree.base, tip, run.worktree.trust);
    saveRun({ ...run, tip, applied: tip });
    return how;
  });
}

/** Adds the run's commits to a branch that is checked out nowhere, and gives its tip. Throws `Conflict` likewise. */
export function pickRunOnto(id: string, branch: string): Promise<string> {
  return withEndedRun(id, async (run) => {
    const { root, base, trust } = run.worktree;
    const onto = await branchTip({ root, branch });
    const tip = await pickCommits(root, base, await gatherWork(run), onto, trust);
    await projectGit(root, ["update-ref", `refs/heads/${branch}`, tip, onto]);
    return tip;
  });
}

/** Removes the record and the worktree. The branch stays if it has work that was never applied; it is then returned. */
export function removeRun(id: string): Promise<string | undefined> {
  return withEndedRun(id, async (run) => {
    const { root, path, branch, base, trust } = run.worktree;
    if (!existsSync(root) && existsSync(path))
      throw new Failure(`The project ${root} is gone, so ${path} holds the only copy of this run's files.`, {
        fix: "Move or delete that folder first.",
      });
    const tip = existsSync(path) ? await gatherWork(run) : await gatherWork(run).catch(() => undefined);
    const isSpent = tip === base || tip === run.applied;
    if (existsSync(path)) await changeWorktrees(root, ["remove", "--force", "--", path], trust);
    else if (tip) await changeWorktrees(root, ["remove", "--", path], trust).catch(() => {});
    if (tip && isSpent) await projectGit(root, ["branch", "--delete", "--force", "--", branch]);
    rmSync(dirname(runFile(run.id, "run.json")), { recursive: true, force: true });
    return tip && !isSpent ? branch : undefined;
  });
}
