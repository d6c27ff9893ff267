import { join } from "node:path";
import { commonGitFolder, gitFolder } from "../platform/git.ts";
import { readLimited } from "../platform/input.ts";
import { ancestors } from "../platform/paths.ts";
import { exists } from "./paths.ts";

/** Keys and sections that can make a reading command start a program. A word in a value matches too, harmlessly. */
const STARTS_PROGRAMS =
  /\b(?:fsmonitor|external|textconv|command|sshcommand|clean|smudge|process|pager|program|include|includeif|hookspath|hook|promisor|partialclone|worktreeconfig|worktree|showsignature|submodule)\b/i;
/** The mode of a nested repository in git's index. Git enters it, and obeys its settings. */
const NESTED_REPOSITORY = Buffer.from([0, 0, 0xe0, 0]);

/** The folder whose repository git would use, which may be a bare one. */
export function repositoryOf(folder: string): string | undefined {
  return ancestors(folder).find((one) => exists(join(one, ".git")) || exists(join(one, "HEAD")));
}

/** Room for two million files. */
const MAX_INDEX_BYTES = 200_000_000;

/** Whether a repository's own settings could make `git status`, `git diff` or `git log` start a program. */
export function namesPrograms(repository: string): boolean {
  const read = (...path: string[]): Buffer =>
    exists(join(...path)) ? readLimited(join(...path), MAX_INDEX_BYTES) : Buffer.alloc(0);
  try {
    const own = gitFolder(repository);
    const common = commonGitFolder(repository);
    // Without .git, whether git takes this for a bare repository or looks further up is hard to tell.
    if (!own || !common) return true;
    return (
      !exists(join(common, "config")) ||
      !exists(join(own, "HEAD")) ||
      STARTS_PROGRAMS.test(String(read(common, "config"))) ||
      exists(join(common, "hooks", "post-index-change")) ||
      read(own, "index").includes(NESTED_REPOSITORY)
    );
  } catch {
    return true;
  }
}
