import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { savedTrust } from "../config/trust.ts";
import { canonicalPath } from "../platform/disk.ts";
import { type GitOptions, gitFolder, projectGit } from "../platform/git.ts";
import { Slots } from "../platform/slots.ts";
import { Failure, toProblem } from "../protocol/problem.ts";

/** A linked checkout of the repository at `root`, on a branch of its own. */
export interface Worktree {
  root: string;
  path: string;
  branch: string;
  /** The commit that it started from. */
  base: string;
  /** The command line trusted the project, whatever is saved. */
  trust?: boolean;
}

export type Project = Pick<Worktree, "root" | "trust">;

const NEVER = new AbortController().signal;
/** Git fails when one process adds or removes a worktree while another lists them. */
const oneAtATime = new Slots(() => 1);

/** Git where files go in or out. Without its filters it would commit an encrypted file as plain text, so it refuses. */
export function filteredGit(
  { root, trust }: Project,
  cwd: string,
  args: string[],
  options?: GitOptions,
): Promise<string> {
  return projectGit(cwd, args, { ...options, drivers: trust || savedTrust(root) ? "run" : "refuse" });
}

/** Where a project's own worktrees go. The folder ignores itself, so `git status` never shows it. */
function worktreePlace(root: string, name: string): Pick<Worktree, "path" | "branch"> {
  const folder = join(root, ".chanto", "worktrees");
  mkdirSync(folder, { recursive: true });
  if (!existsSync(join(folder, ".gitignore"))) writeFileSync(join(folder, ".gitignore"), "*\n");
  return { path: join(canonicalPath(folder), name), branch: `chanto/${name}` };
}

export async function headCommit(root: string): Promise<string> {
  try {
    return (await projectGit(root, ["rev-parse", "--verify", "HEAD^{commit}"])).trim();
  } catch (error) {
    throw new Failure("A worktree needs a git repository with at least one commit.", {
      fix: "Commit once, or work without a worktree.",
      detail: toProblem(error).detail,
    });
  }
}

export async function branchTip({ root, branch }: Pick<Worktree, "root" | "branch">): Promise<string> {
  return (await projectGit(root, ["rev-parse", "--verify", `refs/heads/${branch}`])).trim();
}

/** It is never cut short, since half a worktree is worse than one that has to be removed again. */
export async function addWorktree(worktree: Worktree): Promise<Worktree> {
  const { root, path, branch, base, trust } = worktree;
  await changeWorktrees(root, ["add", "--quiet", "-b", branch, "--", path, base], trust);
  return worktree;
}

/** Runs `git worktree`. */
export async function changeWorktrees(root: string, args: string[], trust?: boolean): Promise<void> {
  using _ = await oneAtATime.take(NEVER);
  await filteredGit({ root, trust }, root, ["worktree", ...args]);
}

/** The folder of a worktree that answers to `cwd` in the checkout at `root`. */
export function placeIn(path: string, { root, cwd }: { root: string; cwd: string }): { root: string; cwd: string } {
  const inside = join(path, relative(root, cwd));
  return { root: path, cwd: existsSync(inside) ? inside : path };
}

/** The project's worktree of this name. One that was kept, or a branch that was, is taken up again. */
export async function openWorktree({ root, trust }: Project, name: string): Promise<Worktree> {
  const worktree = { root, trust, base: await headCommit(root), ...worktreePlace(root, name) };
  const { path, branch } = worktree;
  if (gitFolder(path)) return worktree;
  if (!(await projectGit(root, ["branch", "--list", "--", branch]))) return addWorktree(worktree);
  // Git still lists a worktree whose folder was deleted by hand.
  if (!existsSync(path)) await changeWorktrees(root, ["remove", "--", path], trust).catch(() => {});
  await changeWorktrees(root, ["add", "--quiet", "--", path, branch], trust);
  return worktree;
}

/** The files and folders in a checkout that git ignores, so that no commit holds them. Caches are left out. */
export async function ignoredIn(path: string): Promise<string[]> {
  const status = ["status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=normal"];
  const lines = (await projectGit(path, [...status, "--ignore-submodules"])).split("\0");
  const isCache = (name: string): boolean =>
    name !== "." &&
    (basename(name) === "__pycache__" || existsSync(join(path, name, "CACHEDIR.TAG")) || isCache(dirname(name)));
  return lines.flatMap((line) => (line.startsWith("!! ") && !isCache(line.slice(3)) ? [line.slice(3)] : []));
}

/** Whether a worktree has no change or commit that its project lacks. Whatever cannot be checked counts as changed. */
export async function isUnchanged(worktree: Worktree): Promise<boolean> {
  const { root, path, branch, base } = worktree;
  try {
    const dirty = await filteredGit(worktree, path, [
      "status",
      "--porcelain",
      "--untracked-files=all",
      "--ignore-submodules=dirty",
    ]);
    const tips = [await headCommit(path), branch];
    return !dirty && !(await projectGit(root, ["rev-list", "--max-count=1", ...tips, `^${base}`, "^HEAD", "--"]));
  } catch {
    return false;
  }
}

/** Removes a worktree and its branch, unless that would lose a file or a commit. Resolves to whether it did. */
export async function removeIfUnchanged(worktree: Worktree): Promise<boolean> {
  const { root, path, branch } = worktree;
  using _ = await oneAtATime.take(NEVER);
  if ((await isUnchanged(worktree)) && (await ignoredIn(path)).length === 0)
    await filteredGit(worktree, root, ["worktree", "remove", "--", path])
      .then(() => projectGit(root, ["branch", "--delete", "--force", "--", branch]))
      .catch(() => {});
  return !existsSync(path);
}
