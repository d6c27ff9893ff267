import { basename, dirname, join, resolve } from "node:path";
import { namesIn, realPathOf, statOf, textIn } from "../../platform/disk.ts";

export interface GitPlaces {
  /** The repository's data, where it lies outside the project. */
  writable: string[];
  /** What names programs for git to run, or points it at other settings. */
  guarded: string[];
}

/** Build tools clone into the folders that are skipped, and must be able to clear them. */
const NESTED = { depth: 2, folders: 300, names: 200, skip: /^(?:\.|(?:node_modules|target|_?build|dist|deps|venv)$)/ };

export function gitPlaces(root: string): GitPlaces {
  const entry = join(root, ".git");
  const stat = statOf(entry);
  if (!stat) return { writable: [], guarded: [] };
  if (stat.isDirectory()) return { writable: [], guarded: settingsOf(entry, root) };
  const common = commonFolder(root);
  return { writable: common ? [common] : [], guarded: [entry, ...(common ? settingsOf(common, root) : [])] };
}

/** The repositories in the top levels of a folder. */
export function nestedRepositories(root: string): string[] {
  const queue = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of queue)
    for (const name of depth < NESTED.depth ? namesIn(folder).slice(0, NESTED.names) : [])
      if (queue.length < NESTED.folders && !NESTED.skip.test(name) && statOf(join(folder, name))?.isDirectory())
        queue.push({ folder: join(folder, name), depth: depth + 1 });
  return queue.slice(1).flatMap(({ folder }) => (statOf(join(folder, ".git"))?.isDirectory() ? [folder] : []));
}

/** The repository of a linked worktree or a submodule. A command can write a `.git` file, so it must point back. */
function commonFolder(root: string): string | undefined {
  const entry = join(root, ".git");
  const named = /^gitdir: (.+?)\r?$/m.exec(textIn(entry))?.[1];
  const folder = named && realPathOf(resolve(root, named));
  if (!folder) return undefined;
  const pointsAt = (path: string | undefined, target: string): boolean =>
    !!path && realPathOf(resolve(folder, path.trim())) === target;
  if (basename(dirname(folder)) === "worktrees" && pointsAt(textIn(join(folder, "gitdir")), entry)) {
    const common = dirname(dirname(folder));
    return statOf(join(common, "HEAD")) && common;
  }
  return pointsAt(configValue(folder, "worktree"), root) ? folder : undefined;
}

function settingsOf(repository: string, root: string): string[] {
  const worktrees = namesIn(join(repository, "worktrees")).map((name) => join(repository, "worktrees", name));
  const hooksPath = configValue(repository, "hooksPath");
  return [
    ...["hooks", "config", "config.worktree", "commondir"].map((name) => join(repository, name)),
    ...worktrees.flatMap((folder) => [join(folder, "config.worktree"), join(folder, "commondir")]),
    ...(hooksPath ? [resolve(root, hooksPath)] : []),
    ...submodules(join(repository, "modules")).flatMap((folder) => [join(folder, "hooks"), join(folder, "config")]),
  ];
}

/** A submodule's name can hold slashes, and it can have submodules of its own. */
function submodules(folder: string): string[] {
  return namesIn(folder)
    .map((name) => join(folder, name))
    .filter((path) => statOf(path)?.isDirectory())
    .flatMap((path) => (statOf(join(path, "HEAD")) ? [path, ...submodules(join(path, "modules"))] : submodules(path)));
}

function configValue(repository: string, key: string): string | undefined {
  return new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*"?([^"\\r\\n]+)`, "im").exec(textIn(join(repository, "config")))?.[1];
}
