import { existsSync, mkdirSync, mkdtempSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { canonicalPath, namesIn, realPathOf, statOf } from "../../platform/disk.ts";
import { isInside } from "../../platform/paths.ts";
import { nulSeparated, ShadowGit } from "./shadow-git.ts";

const DEPENDENCIES = ["node_modules", ".venv", "venv", "vendor"];

export interface ScratchCopy extends AsyncDisposable {
  folder: string;
}

/** The project as it was at a snapshot, in a temporary folder, with links to its installed dependencies. */
export async function scratchCopy(
  git: ShadowGit,
  snapshot: string,
  leaveOut: (path: string) => boolean,
  signal: AbortSignal,
): Promise<ScratchCopy> {
  const top = canonicalPath(mkdtempSync(join(tmpdir(), "chanto-baseline-")));
  const folder = join(top, "copy", basename(git.root));
  const remove = (): Promise<void> => rm(top, { recursive: true, force: true });
  try {
    mkdirSync(folder, { recursive: true });
    const copy = new ShadowGit(git.folder, folder);
    const options = { env: { GIT_INDEX_FILE: join(top, "index") }, signal };
    await copy.run(["read-tree", snapshot], options);
    const files = (await copy.words(["ls-files", "-z"], options)).filter((path) => !leaveOut(join(git.root, path)));
    if (files.length > 0)
      await copy.run(["checkout-index", "-z", "--stdin"], { ...options, input: nulSeparated(files) });

    lendDependencies(git.root, folder, files);
    return { folder, [Symbol.asyncDispose]: remove };
  } catch (error) {
    await remove();
    throw error;
  }
}

/** Links the ignored dependency folders of the project at `root` into a copy of it, whose `files` are relative. */
export function lendDependencies(root: string, copy: string, files: string[]): void {
  const packages = files.filter((path) => basename(path) === "package.json").map(dirname);
  for (const parent of new Set([".", ...packages]))
    for (const name of DEPENDENCIES) lend(join(parent, name), root, copy);
}

function lend(path: string, root: string, copy: string): void {
  const [from, to] = [join(root, path), join(copy, path)];
  const real = realPathOf(from);
  if (!real || statOf(to) || !existsSync(dirname(to))) return;
  // Linked package by package, so that caches stay in the copy.
  if (/(?:^|[\\/])node_modules(?:[\\/]@[^\\/]+)?$/.test(path)) {
    mkdirSync(to);
    for (const name of namesIn(from)) if (name === ".bin" || !name.startsWith(".")) lend(join(path, name), root, copy);
    return;
  }
  // A workspace's link to its own package must lead to the old code too.
  const own = isInside(root, real) ? join(copy, relative(root, real)) : undefined;
  const isSource = own && real !== from && !relative(root, real).includes("node_modules") && existsSync(own);
  // Windows lets anyone make a junction, but not a link. Other systems ignore the kind.
  symlinkSync(isSource ? own : real, to, "junction");
}
