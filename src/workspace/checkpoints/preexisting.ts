import { mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { relativePath } from "../../platform/paths.ts";
import { toProblem } from "../../protocol/problem.ts";
import { nulSeparated, ShadowGit } from "./shadow-git.ts";
import { hashOf, type PathChange, wasBornBefore } from "./version.ts";

const isIgnoreFile = (path: string): boolean => basename(path) === ".gitignore";

/** Files that are new since the snapshot `from` but may have been there at `since`, ignored or elsewhere. */
export async function onlyLookNew(
  git: ShadowGit,
  from: string,
  changes: PathChange[],
  since: number,
): Promise<Set<string>> {
  const renamed = new Set(changes.flatMap(({ before }) => hashOf(before) ?? []));
  const appeared = changes.filter(({ before }) => before === null);
  const older = appeared.filter(({ path, after }) => !renamed.has(hashOf(after) ?? "") && wasBornBefore(path, since));
  // A file's age proves nothing once a program has replaced it, as `sed -i` does.
  const rulesChanged = appeared.length > 0 && changes.some(({ path }) => isIgnoreFile(path));
  const unignored = rulesChanged ? await ignoredAt(git, from, appeared) : [];
  return new Set([...older.map(({ path }) => path), ...unignored]);
}

/** Those of the files that a snapshot's ignore rules left out. */
async function ignoredAt(git: ShadowGit, snapshot: string, files: PathChange[]): Promise<string[]> {
  const rules = (await git.words(["ls-tree", "-r", "-z", snapshot]))
    .map((line) => ({ hash: line.split(/\s/, 3)[2] ?? "", path: line.slice(line.indexOf("\t") + 1) }))
    .filter(({ path }) => isIgnoreFile(path));
  const texts = await git.objects(rules.map(({ hash }) => hash));
  using folder = mkdtempDisposableSync(join(tmpdir(), "chanto-rules-"));
  for (const { hash, path } of rules) {
    mkdirSync(dirname(join(folder.path, path)), { recursive: true });
    writeFileSync(join(folder.path, path), texts.get(hash) ?? "");
  }
  // "./" keeps a name such as ":x" from being read as a pattern.
  const paths = files.map(({ path }) => `./${relativePath(git.root, path)}`);
  const check = ["-c", `core.excludesFile=${git.excludes()}`, "check-ignore", "--no-index", "-z", "--stdin"];
  const ignored = await new ShadowGit(git.folder, folder.path)
    .words(check, { input: nulSeparated(paths) })
    // Git also fails, without a word, when none is ignored.
    .catch((error: unknown) => (toProblem(error).detail === "" ? [] : paths));
  return ignored.map((path) => join(git.root, path));
}
