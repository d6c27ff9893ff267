import { systemClock } from "../../platform/clock.ts";
import { mainCheckout, withTilde } from "../../platform/paths.ts";
import { plural } from "../../platform/text.ts";
import { Failure, UsageFailure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { stateOf } from "../runs/describe.ts";
import { readRun } from "../runs/record.ts";
import { allJobs, type Job, jobsFile, readJobs, requireTrust } from "./jobs.ts";
import { findJob, issueToken, revokeToken, startJob } from "./launch.ts";
import { isDue, nextSlot, resumableRunOf, Scheduler } from "./scheduler.ts";
import { changeState, readState, tryRunnerLock } from "./state.ts";

function projectOf({ session }: CommandContext): string {
  return mainCheckout(session.runtime.config.root);
}

function scheduler({ session, show, fromShell }: CommandContext): Scheduler {
  const { launch } = session.runtime.config;
  return new Scheduler((job) => startJob(job, fromShell ? launch.overrides : {}), show);
}

/** "2027-03-14 09:30", in local time. */
function localTime(time: number): string {
  return new Date(time).toLocaleString("sv").slice(0, -3);
}

function describeRun(id: string | undefined): string {
  const run = id && readRun(id);
  return run ? `${id} ${stateOf(run)}` : id ? `${id} removed` : "";
}

export function showJobs(context: CommandContext): void {
  const { show } = context;
  const state = readState();
  const now = systemClock.now();
  const here = projectOf(context);
  const { jobs, problems } = allJobs(state.projects);
  const when = (job: Job): string => {
    const slot = nextSlot(job, state, now);
    return !job.enabled ? "off" : slot === undefined ? "when triggered" : slot <= now ? "due" : localTime(slot);
  };
  const rows = jobs.map((job) => [
    job.name,
    job.schedule?.text ?? "",
    when(job),
    describeRun(state.runs[job.key]),
    withTilde(job.cwd),
  ]);
  if (rows.length > 0) show({ kind: "table", columns: ["Job", "Schedule", "Next", "Last run", "Project"], rows });
  for (const text of problems) show({ kind: "text", text, tone: "warning" });

  const waiting = state.projects.includes(here) || jobsFile(here) === jobsFile() ? [] : readJobs(here);
  if (waiting.length > 0)
    show(
      `This project's jobs are off: ${waiting.map(({ name }) => name).join(", ")}. chanto runner enable turns them on.`,
    );
  else if (rows.length + problems.length === 0)
    show(`There are no jobs. Add a [[job]] to .chanto/runner.toml or ${withTilde(jobsFile())}.`);
  using lock = tryRunnerLock();
  if (rows.length > 0)
    show(lock ? "The runner is not running. Start it with: chanto runner" : "The runner is running.");
}

export async function trigger(context: CommandContext, name: string): Promise<void> {
  await scheduler(context).trigger(findJob(name, projectOf(context)));
}

/** Prints the token alone, for a script to take. */
async function manageToken(context: CommandContext, name: string, revoke: boolean): Promise<void> {
  const job = findJob(name, projectOf(context));
  if (revoke) await revokeToken(job);
  context.show(revoke ? `The job ${name} has no token now.` : await issueToken(job));
}

async function enable(context: CommandContext, enabled: boolean): Promise<void> {
  const project = projectOf(context);
  if (enabled) requireTrust(project);
  const jobs = enabled && jobsFile(project) !== jobsFile() ? readJobs(project) : [];
  if (enabled && jobs.length === 0)
    throw new Failure("This project has no jobs.", { fix: "Add a [[job]] to .chanto/runner.toml." });
  await changeState((state) => {
    state.projects = [...state.projects.filter((one) => one !== project), ...(enabled ? [project] : [])];
  });
  context.show(
    enabled
      ? `Enabled ${plural(jobs.length, "job")}. Schedules are kept while chanto runner runs.`
      : "This project's jobs are off.",
  );
}

function showLog({ show }: CommandContext, name?: string): void {
  const rows = readState()
    .starts.filter(({ job }) => name === undefined || job === name)
    .map(({ time, job, run, problem }) => [localTime(time), job, problem ?? describeRun(run)]);
  show(rows.length > 0 ? { kind: "table", columns: ["Time", "Job", "Run"], rows } : "No job has been started.");
}

async function once(context: CommandContext, dry: boolean): Promise<void> {
  if (dry) {
    const state = readState();
    const { jobs, problems } = allJobs(state.projects);
    const plans = jobs.flatMap((job) => {
      const run = resumableRunOf(job, state);
      if (run) return `Would resume run ${run} of the job ${job.name}.`;
      return isDue(job, state, systemClock.now()) ? `Would start the job ${job.name}.` : [];
    });
    context.show(plans.join("\n") || "No job is due.");
    if (problems.length > 0) throw new Failure(problems.join("\n"));
    return;
  }
  const runner = scheduler(context);
  await runner.tick();
  if (runner.troubled) throw new Failure("Not every job could be started.");
}

async function keepSchedules(context: CommandContext): Promise<void> {
  using lock = tryRunnerLock();
  if (!lock) throw new Failure("The runner is already running.", { fix: "chanto runner status shows its jobs." });
  context.show("Starting jobs as they fall due. ctrl+c stops that, and leaves their runs alone.");
  await scheduler(context).run(context.turn.signal);
}

export async function manageRunner(context: CommandContext, usage: string): Promise<void> {
  const [verb, name, extra] = context.words;
  const all = context.words.toSorted().join(" ");
  if (!all) return keepSchedules(context);
  if (all === "--once" || all === "--dry-run --once") return once(context, all !== "--once");
  if (all === "status") return showJobs(context);
  if (all === "enable" || all === "disable") return enable(context, all === "enable");
  if (verb === "logs" && !extra) return showLog(context, name);
  if (verb === "trigger" && name && !extra) return trigger(context, name);
  if (verb === "token" && name && context.words.length <= 3 && (!extra || extra === "--revoke"))
    return manageToken(context, name, extra !== undefined);
  throw new UsageFailure(`Can't tell what to do with "${context.args}".`, { fix: `Use: chanto runner ${usage}` });
}
