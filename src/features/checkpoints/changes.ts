import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { decode } from "../../platform/encoding.ts";
import { isInside, relativePath } from "../../platform/paths.ts";
import { compare } from "../../workspace/checkpoints/compare.ts";
import { type FileState, hashOf, type PathChange } from "../../workspace/checkpoints/version.ts";
import { type PromptRecord, readJournal, type Step } from "./journal.ts";
import { recorderOf } from "./recorder.ts";
import { historyOf } from "./storage.ts";

const MOVES_HISTORY = /\bgit (?:pull|merge|rebase|switch|checkout|cherry-pick|revert|stash|reset)\b(?!.* -- )/;

/** A file that was touched. `path` is relative to the project. */
export interface Touched {
  path: string;
  before: FileState;
  /** A git command that moves between commits changed it first. */
  byGit?: boolean;
  /** It changed outside any call: by the user, a check, or a process that was left running. */
  unclaimed?: boolean;
}

/** A text is absent where there was no file. */
export interface TextChange {
  path: string;
  before?: string;
  after?: string;
  /** Set by a reader that wants the file treated as a test, whatever its name. */
  guarded?: boolean;
}

/** The journal from a prompt on, once every finished call is in it. Without an id, the last prompt alone. */
export async function promptsSince(agent: Agent, promptId?: string): Promise<PromptRecord[]> {
  await agent.use(recorderOf).caughtUp();
  const prompts = readJournal(agent);
  if (!promptId) return prompts.slice(-1);
  const start = prompts.findIndex(({ id }) => id === promptId);
  return prompts.slice(Math.max(start, 0));
}

/** The project's files that the agent has touched from a prompt on, each as it was first. */
export async function touchedSince(agent: Agent, promptId: string): Promise<Touched[]> {
  const prompts = await promptsSince(agent, promptId);
  return touchedBy(
    agent,
    prompts.flatMap(({ steps }) => steps),
    prompts[0],
  );
}

/** The same for the running prompt. Unless `thorough`, it reads neither the log nor the project. */
export async function touchedLately(agent: Agent, thorough = false): Promise<Touched[]> {
  const recorder = agent.use(recorderOf);
  await recorder.caughtUp();
  return touchedBy(agent, recorder.latestSteps(), thorough ? readJournal(agent).at(-1) : undefined);
}

/** With `since`, it looks through the whole project too, which finds what checks and stray processes have done. */
async function touchedBy(agent: Agent, all: Step[], since?: PromptRecord): Promise<Touched[]> {
  const { root } = agent.runtime.config;
  const recorder = agent.use(recorderOf);
  const between = async (from?: string, to?: string): Promise<PathChange[]> =>
    from && to ? compare(agent.runtime.use(historyOf).project(root).git, from, to) : [];

  const steps = all.filter((step) => step.root === root);
  const earliest = new Map<string, Touched>();
  const note = (changes: PathChange[], how?: Partial<Touched>): void => {
    for (const { path, before } of changes)
      if (isInside(root, path)) earliest.getOrInsert(path, { path: relativePath(root, path), before, ...how });
  };
  for (const { id, files, command } of steps) {
    if (files) note(files);
    else if (command && command.count !== 0)
      note(recorder.changesOf(id) ?? (await between(command.before, command.after)), {
        byGit: MOVES_HISTORY.test(command.label),
      });
  }
  const { checkpoint } = since ?? {};
  const start =
    checkpoint?.root === root ? checkpoint.snapshot : steps.find(({ command }) => command?.before)?.command?.before;
  if (since && start) note(await between(start, await recorder.snapshot(root)), { unclaimed: true });
  return [...earliest.values()];
}

/** Whether a command of the running prompt ran without snapshots, so that what it changed is not known. */
export function missedACommand(agent: Agent): boolean {
  return agent
    .use(recorderOf)
    .latestSteps()
    .some(({ command }) => command && !command.after);
}

/** Those of the files that now differ, with both texts. A binary or oversized file's text is its hash. */
export async function readChanges(agent: Agent, touched: Touched[]): Promise<TextChange[]> {
  const { root } = agent.runtime.config;
  const contents = agent.use(recorderOf).contents(root);
  const changed = touched
    .map(({ path, before }) => ({ path, before, after: contents.current(join(root, path)) }))
    .filter(({ before, after }) => hashOf(before) !== hashOf(after) || (before === null) !== (after === null));
  await contents.load(changed.map(({ before }) => before));
  const textOf = (state: FileState): string | undefined => {
    if (state === null) return undefined;
    const bytes = state === "unknown" ? undefined : contents.get(state.hash);
    return (bytes && decode(bytes)?.text) ?? hashOf(state) ?? "unknown";
  };
  return changed.map(({ path, before, after }) => ({ path, before: textOf(before), after: textOf(after) }));
}
