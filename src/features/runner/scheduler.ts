import { alarm, systemClock } from "../../platform/clock.ts";
import { waitFor } from "../../platform/process.ts";
import { Failure, problemText, toProblem } from "../../protocol/problem.ts";
import { resumeRun } from "../runs/control.ts";
import { isActive, readRun } from "../runs/record.ts";
import { allJobs, type Job } from "./jobs.ts";
import { changeState, type State } from "./state.ts";

const REREAD_MS = 30_000;
/** A run that keeps dying is left to the user. */
const MAX_RESUMES = 3;

/** When a job runs next. A slot that was missed lies in the past. */
export function nextSlot({ key, enabled, schedule }: Job, { since }: State, now: number): number | undefined {
  if (!enabled || !schedule) return undefined;
  const last = since[key];
  if (last === undefined && schedule.startsAtOnce) return now;
  // A clock that was set back must not silence the job until it has caught up.
  return schedule.next(Math.min(last ?? now, now));
}

function activeRunOf({ key }: Job, { runs }: State): string | undefined {
  const run = runs[key] && readRun(runs[key]);
  return run && isActive(run) ? run.id : undefined;
}

/** The job's last run, if a crash or a reboot cut it off and the user has not taken it over. */
export function resumableRunOf({ key, enabled }: Job, { runs, starts }: State): string | undefined {
  const run = enabled && runs[key] ? readRun(runs[key]) : undefined;
  if (run?.state !== "interrupted" || run.applied) return undefined;
  return starts.filter((start) => start.resumed && start.run === run.id).length < MAX_RESUMES ? run.id : undefined;
}

export function isDue(job: Job, state: State, now: number): boolean {
  return (nextSlot(job, state, now) ?? Number.POSITIVE_INFINITY) <= now && !activeRunOf(job, state);
}

export class StillAtWork extends Failure {
  constructor(
    job: Job,
    readonly run: string,
  ) {
    super(`The job ${job.name} is still at work, as run ${run}.`, { fix: `Follow it with: chanto attach ${run}` });
  }
}

/** Starts jobs when they are due. `start` resolves to the id of the job's run. */
export class Scheduler {
  /** Whether anything has gone wrong. */
  troubled = false;
  private problems: string[] = [];

  constructor(
    private readonly start: (job: Job) => Promise<string>,
    private readonly say: (text: string) => void,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const wake = await this.tick();
      const { promise, resolve } = Promise.withResolvers<void>();
      const cancel = alarm(wake, resolve);
      await waitFor(promise, undefined, signal);
      cancel();
    }
  }

  /** Reads the files afresh and starts what is due. Resolves to when to look again. */
  tick(): Promise<number> {
    return changeState(async (state) => {
      const now = systemClock.now();
      const { jobs, problems } = allJobs(state.projects);
      for (const problem of problems) if (!this.problems.includes(problem)) this.complain(problem);
      this.problems = problems;

      for (const job of jobs) await this.resume(job, state);
      const scheduled = jobs.filter(({ enabled, schedule }) => enabled && schedule);
      // A job that was off has missed nothing. One whose file is broken for now has.
      for (const key of problems.length > 0 ? [] : Object.keys(state.since))
        if (!scheduled.some((job) => job.key === key)) delete state.since[key];
      for (const job of scheduled) {
        const due = isDue(job, state, now);
        if (due || (state.since[job.key] ?? Number.POSITIVE_INFINITY) > now) state.since[job.key] = now;
        if (due)
          await this.launch(job, state).catch((error) =>
            this.complain(`${job.name}: ${problemText(toProblem(error))}`),
          );
      }
      const slots = scheduled.flatMap((job) => nextSlot(job, state, now) ?? []).filter((slot) => slot > now);
      return Math.min(now + REREAD_MS, ...slots);
    });
  }

  /** Starts a job now, and leaves its schedule as it is. Resolves to the id of its run. */
  trigger(job: Job): Promise<string> {
    return changeState(async (state) => {
      const id = activeRunOf(job, state);
      if (id) throw new StillAtWork(job, id);
      return this.launch(job, state);
    });
  }

  private async resume(job: Job, state: State): Promise<void> {
    const run = resumableRunOf(job, state);
    if (!run) return;
    const start: State["starts"][number] = { time: systemClock.now(), job: job.name, run, resumed: true };
    state.starts.push(start);
    try {
      await resumeRun(run);
      this.say(`Resumed run ${run} of the job ${job.name}.`);
    } catch (error) {
      start.problem = toProblem(error).message;
      this.complain(`${job.name}: ${problemText(toProblem(error))}`);
    }
  }

  private async launch(job: Job, state: State): Promise<string> {
    const start: State["starts"][number] = { time: systemClock.now(), job: job.name };
    state.starts.push(start);
    try {
      start.run = await this.start(job);
    } catch (error) {
      start.problem = toProblem(error).message;
      throw error;
    }
    state.runs[job.key] = start.run;
    this.say(`Started the job ${job.name} as run ${start.run}.`);
    return start.run;
  }

  private complain(text: string): void {
    this.troubled = true;
    this.say(text);
  }
}
