import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectGit } from "../../platform/git.ts";
import { waitForLock } from "../../platform/lock.ts";
import type { ShadowGit } from "./shadow-git.ts";

const LOCK_PATIENCE_MS = 30_000;

const alternates = (git: ShadowGit): string => join(git.folder, "objects", "info", "alternates");

export function isBorrowing(git: ShadowGit): boolean {
  return existsSync(alternates(git));
}

/** Lets the first snapshot skip storing what the project's repository has, which makes it five times quicker. */
export async function borrowObjects(git: ShadowGit, signal: AbortSignal): Promise<boolean> {
  if (!existsSync(join(git.root, ".git"))) return false;
  const query = ["rev-parse", "--show-object-format", "--path-format=absolute", "--git-path", "objects"];
  const [format, objects] = (await projectGit(git.root, query, { signal }).catch(() => "")).split("\n");
  if (format !== "sha1" || !objects) return false;
  writeFileSync(alternates(git), `${objects}\n`);
  return true;
}

/** Copies the borrowed objects, which the project's own `git gc` could delete, and stops borrowing. */
export async function ownObjects(git: ShadowGit, snapshot: string): Promise<void> {
  const pack = [
    "pack-objects",
    "--quiet",
    "--window=0",
    "--non-empty",
    "--revs",
    join(git.folder, "objects", "pack", "pack"),
  ];
  await git.run(pack, { input: `${snapshot}\n` });
  // Only the few objects that were borrowed meanwhile hold up other snapshots.
  using _ = await waitForLock(git.lock, AbortSignal.timeout(LOCK_PATIENCE_MS));
  await git.run([...pack, "--all", "--indexed-objects"], { input: `^${snapshot}\n^${snapshot}^{tree}\n` });
  rmSync(alternates(git), { force: true });
}
