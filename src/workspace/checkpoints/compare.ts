import { join } from "node:path";
import { type Extras, usualPermissions } from "./scan.ts";
import type { ShadowGit } from "./shadow-git.ts";
import { type FileState, type PathChange, REGULAR, SYMLINK } from "./version.ts";

type TreeItem = { mode: string; hash: string };

const ABSENT = "000000";

/** Every path that differs between two snapshots. Throws if either is gone. */
export async function compare(git: ShadowGit, from: string, to: string): Promise<PathChange[]> {
  if (from === to) return [];
  const [raw, commits] = await Promise.all([
    git.words(["diff-tree", "-r", "-z", "--raw", "--no-renames", from, to]),
    git.objects([from, to]),
  ]);
  const [before, after] = [extrasOf(commits.get(from)), extrasOf(commits.get(to))];
  const items = new Map<string, [TreeItem | undefined, TreeItem | undefined]>();
  for (let index = 0; index < raw.length; index += 2) {
    const [oldMode = "", newMode = "", oldHash = "", newHash = ""] = (raw[index] as string).slice(1).split(" ");
    items.set(raw[index + 1] as string, [
      { mode: oldMode, hash: oldHash },
      { mode: newMode, hash: newHash },
    ]);
  }

  const chmodded = Object.keys({ ...before.modes, ...after.modes }).filter(
    (path) => before.modes[path] !== after.modes[path] && !items.has(path),
  );
  if (chmodded.length > 0) {
    const tree = await listTree(git, to);
    for (const path of chmodded) items.set(path, [tree.get(path), tree.get(path)]);
  }
  const [skippedBefore, skippedAfter] = [new Set(before.skipped), new Set(after.skipped)];
  for (const path of skippedBefore.symmetricDifference(skippedAfter))
    if (!items.has(path)) items.set(path, [undefined, undefined]);

  return [...items].map(([path, [old, next]]) => ({
    path: join(git.root, path),
    before: skippedBefore.has(path) ? "unknown" : stateOf(path, old, before),
    after: skippedAfter.has(path) ? "unknown" : stateOf(path, next, after),
  }));
}

function extrasOf(commit: Buffer | undefined): Extras {
  const text = commit?.toString() ?? "";
  return JSON.parse(text.slice(text.indexOf("\n\n")));
}

function stateOf(path: string, item: TreeItem | undefined, { modes, inodes, umask }: Extras): FileState {
  if (!item || item.mode === ABSENT) return null;
  const mode = Number.parseInt(item.mode, 8);
  if (mode === SYMLINK) return { hash: item.hash, mode };
  const permissions = Object.hasOwn(modes, path)
    ? (modes[path] as number)
    : usualPermissions((mode & 0o100) !== 0, umask);
  return {
    hash: item.hash,
    mode: REGULAR | permissions,
    inode: Object.hasOwn(inodes, path) ? inodes[path] : undefined,
  };
}

async function listTree(git: ShadowGit, snapshot: string): Promise<Map<string, TreeItem>> {
  const lines = await git.words(["ls-tree", "-r", "-z", snapshot]);
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf("\t");
      const [mode = "", , hash = ""] = line.slice(0, tab).split(" ");
      return [line.slice(tab + 1), { mode, hash }];
    }),
  );
}
