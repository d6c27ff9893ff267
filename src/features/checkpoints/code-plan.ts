import { existsSync } from "node:fs";
import type { Agent } from "../../agent/agent.ts";
import { Failure } from "../../protocol/problem.ts";
import { compare } from "../../workspace/checkpoints/compare.ts";
import type { Contents } from "../../workspace/checkpoints/contents.ts";
import { type Plan, planTakeBack } from "../../workspace/checkpoints/plan.ts";
import { onlyLookNew } from "../../workspace/checkpoints/preexisting.ts";
import type { PathChange } from "../../workspace/checkpoints/version.ts";
import type { PromptRecord, Step } from "./journal.ts";
import { recorderOf } from "./recorder.ts";
import { contentsFor, historyOf } from "./storage.ts";

/** How the files would go back to an earlier moment, and all that the user should know first. */
export interface CodePlan extends Plan {
  contents: Contents;
  /** When the earliest change was made. */
  since: number;
  /** Files that somebody else changed. They stay, unless the whole tree is restored. */
  foreign: string[];
  /** Commands that ran so long that the user may have changed some of these files meanwhile. */
  long: { label: string; paths: string[] }[];
  /** Background commands that may be behind some of `foreign`. */
  jobs: string[];
  /** Commands whose changes cannot be taken back. */
  unrecorded: string[];
  /** Whether it reaches back into an imported transcript. */
  imported?: boolean;
}

const LONG_COMMAND_MS = 10_000;

/** Plans the way back to just before the first of `prompts`. `all` takes back other people's changes too. */
export async function planCode(agent: Agent, prompts: PromptRecord[], all: boolean): Promise<CodePlan> {
  const steps = prompts.flatMap((prompt) => prompt.steps);
  const { root } = agent.runtime.config;
  const now = await agent.use(recorderOf).snapshot(root);
  const between = (where: string, from?: string, to?: string): Promise<PathChange[] | undefined> | undefined =>
    from && to ? compare(agent.runtime.use(historyOf).project(where).git, from, to).catch(() => undefined) : undefined;

  const own: PathChange[][] = [];
  const long: CodePlan["long"] = [];
  const unrecorded: string[] = [];
  const stranded = new Map<string, string>();
  for (const { files, command, root: where } of steps) {
    // Restoring would bring back a few files at the place that the project has left.
    if (!existsSync(where))
      for (const { path } of files ?? []) stranded.set(path, `${where} has been moved or deleted`);
    else if (files) own.push(files);
    if (!command || command.count === 0) continue;
    const found = await between(where, command.before, command.after ?? (where === root ? now : undefined));
    const changes = found && attribute(found, command);
    if (!changes) unrecorded.push(command.label);
    else own.push(changes);
    if (changes && (command.durationMs ?? 0) >= LONG_COMMAND_MS)
      long.push({ label: command.label, paths: changes.map(({ path }) => path) });
  }

  const [first] = prompts;
  const start = first?.checkpoint?.root === root ? first.checkpoint.snapshot : undefined;
  const compared = await between(root, start, now);
  if (all && !compared) {
    throw new Failure("There is no snapshot of the whole project from that prompt.", {
      fix: "Without --all, the agent's own changes can still be taken back.",
    });
  }
  const whole = compared ?? [];
  const touched = new Set(own.flat().map(({ path }) => path));
  const contents = contentsFor(agent, [root, ...steps.map((step) => step.root)]);
  const since = first?.time ?? 0;
  const older =
    all && start && (await onlyLookNew(agent.runtime.use(historyOf).project(root).git, start, whole, since));
  const plan = await planTakeBack(older ? wholeTree(own.flat(), whole, older, contents) : own.flat(), contents);
  return {
    ...plan,
    stuck: [...plan.stuck, ...[...stranded].map(([path, why]) => ({ path, why }))],
    contents,
    since,
    imported: first?.imported,
    foreign: whole.map(({ path }) => path).filter((path) => !touched.has(path)),
    long,
    jobs: [...new Set([...prompts.map(({ checkpoint }) => checkpoint), ...steps].flatMap((one) => one?.jobs ?? []))],
    unrecorded: all ? [] : unrecorded,
  };
}

/** The part of what changed during a command that was the command's doing. */
function attribute(changes: PathChange[], { durationMs, older, others }: NonNullable<Step["command"]>): PathChange[] {
  const [preexisting, foreign] = [new Set(older), new Set(others)];
  return changes
    .filter(({ path }) => !foreign.has(path))
    .map((change) => ({
      path: change.path,
      before: preexisting.has(change.path) ? "unknown" : change.before,
      // With no snapshot from the command's end, nobody knows whose a change is, so each is a conflict.
      after: durationMs === undefined ? "unknown" : change.after,
    }));
}

/** Every file from how it was at the prompt to how it is now, whoever changed it. */
function wholeTree(own: PathChange[], whole: PathChange[], older: Set<string>, contents: Contents): PathChange[] {
  const earliest = new Map(own.toReversed().map(({ path, before }) => [path, before]));
  for (const { path, before } of whole) earliest.set(path, older.has(path) ? "unknown" : before);
  return [...earliest].map(([path, before]) => ({ path, before, after: contents.current(path) }));
}
