import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { Denied } from "../../agent/policy.ts";
import { canonicalPath } from "../../platform/disk.ts";
import { git, projectGit } from "../../platform/git.ts";
import { clipMiddle } from "../../platform/text.ts";
import { lendDependencies } from "../../workspace/checkpoints/scratch-copy.ts";
import { branchTip, changeWorktrees } from "../../workspace/worktrees.ts";
import type { TextChange } from "../checkpoints/changes.ts";
import { permitChecks, runChecks } from "../goal/judge.ts";
import type { Lead } from "../goal/lead.ts";
import { checksFor } from "../verify/checks.ts";
import type { CheckRun } from "../verify/run.ts";
import type { Team } from "./record.ts";

const DIFF = ["diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv"];
const DIFF_BYTES = 24_000;
const NO_BLOB = /^0+$/;
const SUBMODULE = "160000";

/** The files that differ between two commits, with both texts. */
export async function changesBetween(root: string, from: string, to: string): Promise<TextChange[]> {
  const raw = (await projectGit(root, [...DIFF, "--raw", "-z", from, to])).split("\0");
  const textOf = async (mode = "", hash = ""): Promise<string | undefined> => {
    if (NO_BLOB.test(hash)) return undefined;
    return mode === SUBMODULE ? hash : (await git(root, ["cat-file", "blob", hash])).toString();
  };
  const changes: TextChange[] = [];
  for (let at = 0; at + 1 < raw.length; at += 2) {
    const [oldMode, newMode, oldHash, newHash] = (raw[at] as string).slice(1).split(" ");
    const [before, after] = await Promise.all([textOf(oldMode, oldHash), textOf(newMode, newHash)]);
    changes.push({ path: raw[at + 1] as string, before, after });
  }
  return changes;
}

/** A patch for the model, without the files that it may not read. */
export async function patchFor(agent: Agent, from: string, to: string, changes: TextChange[]): Promise<string> {
  const { root } = agent.runtime.config;
  const hidden = changes.filter(({ path }) => agent.hides(join(root, path)));
  const without = hidden.map(({ path }) => `:(exclude,literal)${path}`);
  return agent.redact(clipMiddle(await projectGit(root, [...DIFF, "--patch", from, to, "--", ...without]), DIFF_BYTES));
}

/** Runs the project's checks on the team's branch, in a checkout that is made for that. */
export async function checkBranch(lead: Lead, team: Team): Promise<CheckRun[]> {
  const { root } = team;
  const { config } = lead.agent.runtime;
  using temporary = mkdtempDisposableSync(join(tmpdir(), "chanto-team-"));
  const folder = canonicalPath(temporary.path);
  const cwd = join(folder, basename(root));
  await changeWorktrees(root, ["add", "--quiet", "--detach", "--", cwd, await branchTip(team)], config.launch.trust);
  try {
    lendDependencies(root, cwd, (await projectGit(cwd, ["ls-files", "-z"])).split("\0"));
    const known = checksFor(config);
    // The team may have given the project its first tests.
    const checks = known.length > 0 ? known : checksFor({ ...config, root: cwd });
    await permitChecks(lead, checks);
    return await runChecks(lead, checks, { cwd });
  } catch (error) {
    if (!(error instanceof Denied) || lead.signal.aborted) throw error;
    lead.tell(`The project's checks did not run. ${error.message} A resume tries them again.`, "warning");
    return [];
  } finally {
    await changeWorktrees(root, ["remove", "--force", "--", cwd], config.launch.trust);
  }
}
