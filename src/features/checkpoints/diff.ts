import { join } from "node:path";
import { parsePatch } from "diff";
import type { Agent } from "../../agent/agent.ts";
import { redactDeep } from "../../agent/pipeline.ts";
import { gitFolder, projectGit } from "../../platform/git.ts";
import type { FileChange } from "../../protocol/view.ts";
import type { CommandContext } from "../../session/command.ts";
import { describeChanges } from "../../workspace/checkpoints/describe.ts";
import { reversed } from "../../workspace/checkpoints/plan.ts";
import { lineCounts } from "../../workspace/files/change.ts";
import { planCode } from "./code-plan.ts";
import { readJournal } from "./journal.ts";
import { contentsFor } from "./storage.ts";

const FILES_SHOWN = 100;
const EMPTY_TREE = ["hash-object", "-t", "tree", "--stdin"];

interface Changes {
  files: FileChange[];
  total: number;
}

export async function showDiff({ agent, show, turn }: CommandContext): Promise<void> {
  const inGit = gitFolder(agent.runtime.config.root) !== undefined;
  const { files, total } = await (inGit ? uncommitted(agent, turn.signal) : sessionChanges(agent));
  if (total === 0) return show(inGit ? "There are no uncommitted changes." : "This session has changed no file.");
  show({ kind: "diff", files: redactDeep(agent, files) });
  if (total > files.length) show({ kind: "text", text: `And ${total - files.length} more files.`, tone: "dim" });
}

async function uncommitted(agent: Agent, signal: AbortSignal): Promise<Changes> {
  const { root } = agent.runtime.config;
  const run = (args: string[]): Promise<string> => projectGit(root, args, { signal, input: "" });
  const base = await run(["rev-parse", "--verify", "HEAD"]).catch(() => run(EMPTY_TREE));
  const [patch, untracked] = await Promise.all([
    run([
      "-c",
      "core.quotePath=false",
      "diff-index",
      "--patch",
      "--unified=2",
      "--no-ext-diff",
      "--no-textconv",
      "--ignore-submodules",
      base.trim(),
      "--",
    ]),
    run(["ls-files", "--others", "--exclude-standard", "-z"]),
  ]);
  const patches = parsePatch(patch).filter(({ oldFileName }) => oldFileName);
  const tracked = patches.slice(0, FILES_SHOWN).map(({ oldFileName = "", newFileName = "", hunks }): FileChange => {
    const kind = oldFileName === "/dev/null" ? "created" : newFileName === "/dev/null" ? "deleted" : "modified";
    const path = (kind === "deleted" ? oldFileName : newFileName).slice("a/".length);
    return { path, kind, ...lineCounts(hunks), hunks: agent.hides(join(root, path)) ? [] : hunks };
  });

  const paths = untracked
    .split("\0")
    .filter(Boolean)
    .map((path) => join(root, path));
  const contents = contentsFor(agent, []);
  const created = paths
    .slice(0, FILES_SHOWN - tracked.length)
    .map((path) => ({ path, before: null, after: contents.current(path) }));
  const added = await describeChanges(created, contents, root, (path) => agent.hides(path));
  return { files: [...tracked, ...added], total: patches.length + paths.length };
}

/** Outside git, the agent's own changes: a rewind's moves, the other way round. */
async function sessionChanges(agent: Agent): Promise<Changes> {
  const { moves, conflicts, contents } = await planCode(agent, readJournal(agent), false);
  const changes = reversed([...moves, ...conflicts]);
  const files = await describeChanges(changes.slice(0, FILES_SHOWN), contents, agent.runtime.config.root, (path) =>
    agent.hides(path),
  );
  return { files, total: changes.length };
}
