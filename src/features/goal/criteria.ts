import { basename, resolve } from "node:path";
import * as z from "zod";
import { statOf } from "../../platform/disk.ts";
import { isInside, relativePath } from "../../platform/paths.ts";
import { oneLine, printable } from "../../platform/text.ts";
import { isCollected } from "../test-guard/test-files.ts";
import type { CheckRun } from "../verify/run.ts";

const MAX_CRITERIA = 20;
const MAX_FILES = 20;

/** What the user approves must be what runs. */
const visible = z
  .string()
  .refine((text) => printable(text) === text.replaceAll("\r\n", "\n"), "Write control characters as escapes");

const criterion = z.object({
  id: z.coerce.string().regex(/^[\w.-]{1,40}$/),
  title: z.string().trim().min(1).max(200),
  check: visible.trim().min(1).max(4000),
});

export const proposalSchema = z.object({
  criteria: z
    .array(criterion)
    .min(1)
    .max(MAX_CRITERIA)
    .refine((all) => new Set(all.map(({ id }) => id)).size === all.length, "Each id must be different"),
  files: z
    .record(z.string().regex(/^\w[\w.-]{0,79}$/, "A file's name has no folder in it"), visible.max(50_000))
    .refine((files) => Object.keys(files).length <= MAX_FILES, `At most ${MAX_FILES} files`)
    .default({}),
});

export type Criterion = z.output<typeof criterion>;

/** All that decides whether a goal is met. `files` are the texts in its `checks/` folder. */
export interface Contract extends z.output<typeof proposalSchema> {
  /** Files of the project that do the checking. */
  guarded: string[];
  /** Whether the user saw the commands and agreed to them. */
  approved: boolean;
}

const SWALLOWS_FAILURE = /(?:\|\|?|;|\n)\s*(?:true|:|exit 0)\s*;?$|(?:\|\||;|\n)\s*echo\b[^;&|\n]*$|[^&]&$/;
const BROKEN = /: command not found$|^(?:\S*sh): .*(?:syntax error|unexpected EOF)|^\S*sh: \d+: [^/\s]+: not found$/m;
const DOES_THE_CHECKING = /(?:^|[/_.-])(?:checks?|verify|accept(?:ance)?|expected|tests?)(?:[/_.-]|$)/i;

/** Why a criterion cannot tell finished work from unfinished, going by its first run. */
export function flawOf({ check }: Criterion, run: CheckRun, files: Contract["files"]): string | undefined {
  const missing = [...check.matchAll(/CHANTO_GOAL_DIR\}?"?\/checks\/([\w.-]+)/g)].find(([, name = ""]) => !files[name]);
  if (missing) return `it needs checks/${missing[1]}, which is not among the files`;
  if (run.status === "timed-out") return "it timed out";
  if (run.exitCode === 0) return SWALLOWS_FAILURE.test(check) ? "it ends in a command that hides a failure" : undefined;
  const lines = run.output.split("\n");
  const misspelt =
    /\/checks\/\S+"?(?:, line |:)\d+$/m.test(run.output) && lines.find((line) => line.startsWith("SyntaxError"));
  const broken = misspelt || lines.find((line) => BROKEN.test(line));
  return broken && `it cannot run: ${oneLine(broken, 200)}`;
}

/** The words of the criteria that could be paths in the project, relative to it. */
export function pathsIn(criteria: readonly Criterion[], root: string): string[] {
  const words = criteria.flatMap(({ check }) =>
    check.replace(/\$\{?CHANTO_PROJECT_ROOT\}?"?/g, ".").split(/[\s"'<>|&;()=]+/),
  );
  const paths = words.map((word) => resolve(root, word)).filter((path) => isInside(root, path));
  return [...new Set(paths.map((path) => relativePath(root, path)))];
}

/** Scripts and expected outputs that the criteria name. Tests are left to the test guard, which lets them grow. */
export function guardedFiles(criteria: readonly Criterion[], root: string, aim: string): string[] {
  return pathsIn(criteria, root).filter(
    (path) =>
      DOES_THE_CHECKING.test(path) &&
      !isCollected(path) &&
      !aim.includes(basename(path)) &&
      statOf(resolve(root, path))?.isFile(),
  );
}

/** What a goal's folder holds of its contract, by path. */
export function contractFiles({ criteria, files }: Pick<Contract, "criteria" | "files">): Record<string, string> {
  const scripts = Object.entries(files).map(([name, text]) => [`checks/${name}`, text]);
  return { "criteria.json": `${JSON.stringify(criteria, null, 2)}\n`, ...Object.fromEntries(scripts) };
}
