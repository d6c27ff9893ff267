import { loadConfig } from "../../config/load.ts";
import { matchesDigest, newToken, tokenDigest } from "../../platform/token.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { startRun } from "../runs/start.ts";
import { allJobs, type Job } from "./jobs.ts";
import { changeState, readState } from "./state.ts";

/** Resolves to the id of the job's run. `flags` are settings from the command line. */
export async function startJob({ name, cwd, kind, prompt, overrides }: Job, flags: JsonObject): Promise<string> {
  // A job runs the same whoever starts it, and `--trust` was said of another folder.
  const config = await loadConfig({ cwd, frontend: "print", attends: [], overrides: flags });
  const work = kind === "goal" ? { task: `/goal ${prompt}`, resumePrompt: "/goal resume" } : { task: prompt };
  return (await startRun(config, { ...work, label: `job ${name}`, overrides: { background: overrides } })).id;
}

/** This project's job wins over another's of the same name. */
export function findJob(name: string, project: string): Job {
  const { jobs, problems } = allJobs(readState().projects);
  const named = jobs.filter((job) => job.name === name);
  const job = named.find(({ cwd }) => cwd === project) ?? (named.length === 1 ? named[0] : undefined);
  if (job) return job;
  if (named.length > 1) throw new Failure(`Several projects have a job ${name}.`, { fix: "Name it from its own." });
  throw new Failure(`There is no job ${name}.`, { fix: problems[0] ?? "chanto runner status lists them." });
}

/** Replaces the job's token. Only a digest is kept. */
export async function issueToken({ key }: Job): Promise<string> {
  const token = newToken();
  await changeState(({ tokens }) => Object.assign(tokens, { [key]: tokenDigest(token) }));
  return token;
}

export async function revokeToken({ key }: Job): Promise<void> {
  await changeState(({ tokens }) => delete tokens[key]);
}

/** The job of this name that the token was made for, unless the user has turned it off. */
export function jobOfToken(name: string, token: string): Job | undefined {
  const { tokens, projects } = readState();
  const key = Object.entries(tokens).find(([, digest]) => matchesDigest(token, digest))?.[0];
  return key ? allJobs(projects).jobs.find((job) => job.key === key && job.name === name && job.enabled) : undefined;
}
