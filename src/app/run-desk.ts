import type { Config } from "../config/config.ts";
import { loadConfig } from "../config/load.ts";
import type { Job } from "../features/runner/jobs.ts";
import { findJob, jobOfToken, startJob } from "../features/runner/launch.ts";
import { Scheduler, StillAtWork } from "../features/runner/scheduler.ts";
import { connectTo } from "../features/runs/connect.ts";
import { applyRun, cancelRun, removeRun, resumeRun } from "../features/runs/control.ts";
import {
  damagedRuns,
  findRun,
  isActive,
  listRuns,
  RUN_ID,
  type Run,
  readRun,
  runFile,
} from "../features/runs/record.ts";
import { startRun } from "../features/runs/start.ts";
import { Secrets } from "../features/secrets/secrets.ts";
import { mainCheckout } from "../platform/paths.ts";
import type { Launch } from "../protocol/launch.ts";
import type { JobHandle, RunDesk, RunInfo } from "../protocol/server.ts";

function infoOf(run: Run): RunInfo {
  const { id, task, label, state, created, ended, worktree, sessionId, question, report, problem, verdict } = run;
  return {
    ...{ id, task, label, state, created, ended, sessionId, question, report, problem, verdict },
    active: isActive(run),
    project: worktree.root,
    branch: worktree.branch,
    costUsd: run.spend.costUsd,
    applied: run.applied !== undefined && run.applied === run.tip,
  };
}

/** A run's record holds its prompts, and is no place for a secret. */
function redacted(text: string, config: Config): string {
  return config.settings.secrets.redact ? new Secrets({ config }).redactIn(text, config.cwd) : text;
}

/** `server` is the server's own command line, `root` its project, and `launchIn` its launch for another folder. */
export function runDesk(server: Launch, root: string, launchIn: (cwd: string) => Launch): RunDesk {
  const scheduler = new Scheduler(
    (job) => startJob(job, server.overrides),
    () => {},
  );
  const handleOf = (job: Job): JobHandle => ({
    async trigger() {
      try {
        return { run: await scheduler.trigger(job), started: true };
      } catch (error) {
        if (error instanceof StillAtWork) return { run: error.run, started: false };
        throw error;
      }
    },
  });
  return {
    list: () => listRuns().map(infoOf),
    damaged: damagedRuns,
    find(id) {
      const run = RUN_ID.test(id) ? readRun(id) : undefined;
      return run && infoOf(run);
    },
    eventsFile: (id) => runFile(id, "events.jsonl"),
    connect: connectTo,
    async start(task, cwd, background) {
      const config = await loadConfig(launchIn(cwd));
      return infoOf(await startRun(config, { task: redacted(task, config), overrides: { background } }));
    },
    stop: async (id) => infoOf(await cancelRun(id)),
    async resume(id, prompt) {
      return infoOf(await resumeRun(id, prompt && redacted(prompt, await loadConfig(findRun(id).launch))));
    },
    apply: applyRun,
    remove: removeRun,
    job: (name) => handleOf(findJob(name, mainCheckout(root))),
    jobOfToken(name, token) {
      const job = jobOfToken(name, token);
      return job && handleOf(job);
    },
  };
}
