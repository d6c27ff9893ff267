import { dirname, join } from "node:path";
import * as z from "zod";
import { readTable } from "../../config/read.ts";
import { runSettings } from "../../config/schema/runs.ts";
import { savedTrust } from "../../config/trust.ts";
import { chantoHome, resolvePath, withTilde } from "../../platform/paths.ts";
import { parseInterval, parseSchedule, type Schedule } from "../../platform/schedule.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure, problemText, toProblem } from "../../protocol/problem.ts";

export interface Job {
  /** Tells it from a job of the same name in another file. */
  key: string;
  name: string;
  cwd: string;
  prompt: string;
  kind: "task" | "goal";
  enabled: boolean;
  /** Without one, it runs only when triggered. */
  schedule?: { text: string; next: Schedule; startsAtOnce: boolean };
  /** Keys of `[background]`. */
  overrides: JsonObject;
}

const limits = runSettings.background.unwrap().omit({ max_parallel: true }).shape;

const jobSchema = z.strictObject({
  ...limits,
  name: z
    .string()
    .normalize()
    .regex(/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u, "use letters, digits, dashes, underscores and dots"),
  prompt: z.string().trim().min(1),
  schedule: z.string().optional(),
  enabled: z.boolean().default(true),
  kind: z.enum(["task", "goal"]).default("task"),
  cwd: z.string().min(1).optional(),
});
const fileSchema = z.strictObject({ job: z.array(jobSchema).default([]) });

export function jobsFile(project?: string): string {
  return project ? join(project, ".chanto", "runner.toml") : join(chantoHome(), "runner.toml");
}

/** The user's own jobs, or a project's. One mistake fails the whole file. */
export function readJobs(project?: string): Job[] {
  const file = jobsFile(project);
  const table = readTable(file) ?? {};
  const refuse = (why: string): Failure => new Failure(`${withTilde(file)}: ${why}`);
  const { data, error } = fileSchema.safeParse(table);
  if (!data)
    throw refuse(error.issues.map(({ path, message }) => [...path.map(counted), message].join(": ")).join("\n"));

  return data.job.map(({ name, prompt, schedule: text, enabled, kind, cwd }, index) => {
    const given = Object.entries((table.job as JsonObject[])[index] ?? {});
    const overrides = Object.fromEntries(given.filter(([key]) => key in limits));
    if (data.job.findIndex((job) => job.name === name) < index) throw refuse(`two jobs are named ${name}.`);
    if (!project && !cwd) throw refuse(`the job ${name} needs a cwd, the project that it works in.`);
    if (project && cwd) throw refuse(`the job ${name} works in its own project, so it takes no cwd.`);
    if (project && overrides.mode === "bypassPermissions")
      throw refuse(`a project cannot give the job ${name} bypass mode.`);
    try {
      const schedule = text
        ? { text, next: parseSchedule(text), startsAtOnce: parseInterval(text) !== undefined }
        : undefined;
      const folder = project ?? resolvePath(dirname(file), cwd ?? "");
      return { key: `${name} ${file}`, name, cwd: folder, prompt, kind, enabled, schedule, overrides };
    } catch (error) {
      throw refuse(`the job ${name}: ${problemText(toProblem(error))}`);
    }
  });
}

function counted(key: PropertyKey): string {
  return typeof key === "number" ? `number ${key + 1}` : String(key);
}

export function requireTrust(project: string): void {
  if (!savedTrust(project))
    throw new Failure(`${withTilde(project)} is not trusted, so its jobs do not run.`, {
      fix: "Run chanto trust there.",
    });
}

/** The jobs that may run. A file that cannot be used is named, and does not hold up the others. */
export function allJobs(projects: string[]): { jobs: Job[]; problems: string[] } {
  const problems: string[] = [];
  const jobs = [undefined, ...projects].flatMap((project) => {
    try {
      if (project) requireTrust(project);
      return readJobs(project);
    } catch (error) {
      problems.push(problemText(toProblem(error)));
      return [];
    }
  });
  return { jobs, problems };
}
