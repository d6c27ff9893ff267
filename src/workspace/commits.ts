import { copyFileSync, type DisposableTempDir, existsSync, mkdtempDisposableSync, statSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gitFolder, projectGit } from "../platform/git.ts";
import { Failure } from "../protocol/problem.ts";
import { changeWorktrees, filteredGit, headCommit, type Worktree } from "./worktrees.ts";

const OWN_IDENTITY = ["-c", "user.name=Chanto", "-c", "user.email=chanto@localhost"];

/** Commits that do not fit where they were to go. Nothing has changed. */
export class Conflict extends Failure {
  constructor(readonly files: string[]) {
    super(`The changes conflict in ${files.join(", ")}. Nothing was changed.`);
  }
}

async function line(root: string, args: string[], env?: Record<string, string>): Promise<string> {
  return (await projectGit(root, args, { env })).trim();
}

export function treeOf(root: string, commit: string): Promise<string> {
  return line(root, ["rev-parse", `${commit}^{tree}`]);
}

/** Git's options for committing as the user, or as Chanto where git does not know who that is. */
function identity(root: string): Promise<string[]> {
  return line(root, ["-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"]).then(
    () => [],
    () => OWN_IDENTITY,
  );
}

function temporaryFolder(): DisposableTempDir {
  return mkdtempDisposableSync(join(tmpdir(), "chanto-git-"));
}

/** A commit on top of HEAD that holds the files as they are, or HEAD if it has them. No ref or index changes. */
export async function snapshotCommit(root: string, message: string, trust?: boolean): Promise<string> {
  const head = await headCommit(root);
  using folder = temporaryFolder();
  const env = { GIT_INDEX_FILE: join(folder.path, "index") };
  const index = join(gitFolder(root) ?? root, "index");
  if (existsSync(index)) {
    // Git rereads the files that are no older than the index, so the copy must not look newer.
    const { atime, mtimeMs } = statSync(index);
    copyFileSync(index, env.GIT_INDEX_FILE);
    utimesSync(env.GIT_INDEX_FILE, atime, Math.floor(mtimeMs / 1000));
  }
  await filteredGit({ root, trust }, root, ["-c", "core.safecrlf=false", "add", "--all"], { env });
  const tree = await line(root, ["write-tree"], env);
  if (tree === (await treeOf(root, head))) return head;
  return line(root, [...(await identity(root)), "commit-tree", "--no-gpg-sign", "-p", head, "-m", message, tree]);
}

/** Puts all that a worktree holds on its branch, even if another was checked out meanwhile. Gives the tip. */
export async function commitAll(worktree: Worktree, message: string): Promise<string> {
  const { path, branch, trust } = worktree;
  const tip = await snapshotCommit(path, message, trust);
  await line(path, ["update-ref", "-m", message, `refs/heads/${branch}`, tip]);
  await line(path, ["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  await filteredGit(worktree, path, ["reset", "--quiet"]);
  return tip;
}

/** Copies the commits after `from`, up to `to`, on top of `onto`, and gives the last. No ref or checkout changes. */
export async function pickCommits(
  root: string,
  from: string,
  to: string,
  onto: string,
  trust?: boolean,
): Promise<string> {
  const commits = await line(root, ["rev-list", "--reverse", "--first-parent", to, `^${from}`, "--"]);
  if (!commits) return onto;
  if (from === onto) return to;
  using folder = temporaryFolder();
  const path = join(folder.path, "pick");
  await changeWorktrees(root, ["add", "--quiet", "--detach", "--", path, onto], trust);
  try {
    const options = ["--no-gpg-sign", "--keep-redundant-commits", "--allow-empty-message", "--mainline=1", "--stdin"];
    const command = [...(await identity(root)), "-c", "rerere.enabled=false", "cherry-pick", ...options];
    await filteredGit({ root, trust }, path, command, { input: `${commits}\n` });
    const tip = await headCommit(path);
    return (await treeOf(root, tip)) === (await treeOf(root, onto)) ? onto : tip;
  } catch (error) {
    const files = await projectGit(path, ["diff-files", "--name-only", "--diff-filter=U", "-z"]);
    throw files ? new Conflict([...new Set(files.split("\0").filter(Boolean))]) : error;
  } finally {
    await changeWorktrees(root, ["remove", "--force", "--", path], trust);
  }
}

/** Brings commits into a checkout: as commits, or as uncommitted changes where it has some already. All or nothing. */
export async function applyCommits(
  root: string,
  from: string,
  to: string,
  trust?: boolean,
): Promise<"commits" | "patch" | "nothing"> {
  const run = (args: string[]): Promise<string> => filteredGit({ root, trust }, root, args);
  const [head, current] = await Promise.all([headCommit(root), snapshotCommit(root, "Uncommitted changes", trust)]);
  if (!(await run(["status", "--porcelain", "--untracked-files=no"]))) {
    try {
      const tip = await pickCommits(root, from, to, head, trust);
      if (tip === head) return "nothing";
      await run(["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-verify-signatures", tip]);
      return "commits";
    } catch (error) {
      // The commits may build on files that are untracked here.
      if (current === head) throw error;
    }
  }
  const tip = await pickCommits(root, from, to, current, trust);
  if (tip === current) return "nothing";
  using folder = temporaryFolder();
  const patch = join(folder.path, "patch");
  await line(root, ["diff-tree", "--patch", "--binary", `--output=${patch}`, current, tip]);
  await run(["apply", "--whitespace=nowarn", patch]);
  return "patch";
}
