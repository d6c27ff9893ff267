import { accessSync, constants, type Stats } from "node:fs";
import { statOf } from "../../platform/disk.ts";
import { Failure } from "../../protocol/problem.ts";
import { NEVER_STORED, nulSeparated, type ShadowGit } from "./shadow-git.ts";
import { CLOCK_SLACK_MS, PERMISSIONS, sharedInode } from "./version.ts";

/** What a snapshot must know that a git tree cannot hold. Paths are relative to the project. */
export interface Extras {
  umask: number;
  /** The permissions that differ from what the umask gives. */
  modes: Record<string, number>;
  /** The files that have other names, through hard links. */
  inodes: Record<string, number>;
  /** Files that exist but are too large or unreadable. */
  skipped: string[];
}

/** Git compares whole seconds, so a file that changed in the second of the last scan gets a closer look. */
export type Recent = Record<string, string>;

export interface Scan {
  add: string[];
  remove: string[];
  extras: Extras;
  recent: Recent;
}

export interface Limits {
  max_file_bytes: number;
  max_snapshot_bytes: number;
}

export class OverBudget extends Failure {}

/** On the command line, since a project's `.gitignore` could overrule a file of rules. */
const EXCLUDES = NEVER_STORED.map((pattern) => `--exclude=${pattern}`);
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
/** A scan lets other work, such as a key press, in after this many files. */
const FILES_PER_SLICE = 1000;

export function usualPermissions(executable: boolean, umask: number): number {
  return (executable ? 0o777 : 0o666) & ~umask;
}

export const signature = (stat: Stats): string => `${stat.ctimeMs} ${stat.size} ${stat.ino} ${stat.mode}`;
const second = (ms: number): number => Math.floor(ms / 1000);

/** Finds how the private index must change to match the project. */
export async function scan(
  git: ShadowGit,
  last: Pick<Scan, "extras" | "recent">,
  limits: Limits,
  signal: AbortSignal,
): Promise<Scan> {
  const startSecond = second(Date.now() - CLOCK_SLACK_MS);
  const { changed, deleted } = await listChanges(git, signal);
  const { umask } = last.extras;
  const modes = new Map(Object.entries(last.extras.modes));
  const inodes = new Map(Object.entries(last.extras.inodes));
  const [add, remove, skipped] = [[] as string[], [...deleted], [] as string[]];
  const recent = new Map<string, string>();
  let bytes = 0;
  let looked = 0;

  for (const path of new Set([...changed, ...Object.keys(last.recent)])) {
    if (++looked % FILES_PER_SLICE === 0) {
      await Bun.sleep(0);
      signal.throwIfAborted();
    }
    if (deleted.has(path) && !changed.has(path)) continue;
    const absolute = `${git.root}/${path}`;
    const stat = statOf(absolute);
    const storable =
      stat &&
      (stat.isSymbolicLink() || (stat.isFile() && stat.size <= limits.max_file_bytes && isReadable(absolute, stat)));
    if (!stat || !storable) {
      remove.push(path);
      if (stat?.isFile()) skipped.push(path);
      continue;
    }
    if (second(stat.ctimeMs) >= startSecond) recent.set(path, signature(stat));
    if (!changed.has(path)) {
      if (last.recent[path] === signature(stat)) continue;
      // Git sees no change here, and would not read the file again unless it forgot it first.
      remove.push(path);
    }
    add.push(path);
    bytes += stat.size;
    if (bytes > limits.max_snapshot_bytes) throw new OverBudget("the files are over history.max_snapshot_bytes");
    const permissions = stat.mode & PERMISSIONS;
    if (stat.isFile() && permissions !== usualPermissions((permissions & 0o100) !== 0, umask))
      modes.set(path, permissions);
    else modes.delete(path);
    const inode = sharedInode(stat);
    if (inode === undefined) inodes.delete(path);
    else inodes.set(path, inode);
  }
  const added = new Set(add);
  for (const path of remove) if (!added.has(path)) for (const facts of [modes, inodes]) facts.delete(path);
  return {
    add,
    remove,
    recent: Object.fromEntries(recent),
    extras: { umask, modes: Object.fromEntries(modes), inodes: Object.fromEntries(inodes), skipped: skipped.sort() },
  };
}

async function listChanges(
  git: ShadowGit,
  signal: AbortSignal,
): Promise<{ changed: Set<string>; deleted: Set<string> }> {
  const seeded = new Set<string>();
  for (;;) {
    const [tracked, untracked] = await Promise.all([
      git.words(["diff-files", "--name-status", "-z"], { signal }),
      git.words(["ls-files", "--others", "--exclude-standard", "-z", ...EXCLUDES], { signal }),
    ]);
    const repositories = untracked.filter((path) => path.endsWith("/") && !seeded.has(path));
    if (repositories.length > 0) {
      // Git looks inside a nested repository only if the index has a file there. The stand-in then shows as deleted.
      const standIns = repositories.map((folder) => `100644 ${EMPTY_BLOB}\t${folder}.chanto-stand-in`);
      await git.run(["update-index", "--add", "--replace", "-z", "--index-info"], {
        input: nulSeparated(standIns),
        signal,
      });
      for (const folder of repositories) seeded.add(folder);
      continue;
    }
    const changed = new Set(untracked.filter((path) => !path.endsWith("/")));
    const deleted = new Set<string>();
    for (let index = 0; index < tracked.length; index += 2) {
      (tracked[index] === "D" ? deleted : changed).add(tracked[index + 1] as string);
    }
    return { changed, deleted };
  }
}

function isReadable(path: string, stat: Stats): boolean {
  if ((stat.mode & 0o444) === 0o444) return true;
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
