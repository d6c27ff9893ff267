import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { replaceFile } from "../../config/write.ts";
import { namesIn } from "../../platform/disk.ts";
import { readLimited } from "../../platform/input.ts";
import { withTilde } from "../../platform/paths.ts";
import { Failure } from "../../protocol/problem.ts";
import { writeIndex } from "./files.ts";
import { memoryFolder, SCOPES } from "./places.ts";

const KEPT_CHANGES = 50;

/** `null` is no file. */
interface Change {
  path: string;
  text: string | null;
}

interface Done {
  what: string;
  changes: (Change & { before: string | null })[];
}

const undoFolder = (root: string): string => join(dirname(memoryFolder("project", root)), "memory-undo");

/** Oldest first. */
function records(root: string): string[] {
  const names = namesIn(undoFolder(root)).filter((name) => name.endsWith(".json"));
  return names.sort().map((name) => join(undoFolder(root), name));
}

export function contentOf(path: string): string | null {
  return existsSync(path) ? String(readLimited(path)) : null;
}

/** What was there is recorded before anything changes. `what` completes "Undid …". */
export function applyChanges(root: string, what: string, changes: Change[]): void {
  const done: Done = { what, changes: changes.map((change) => ({ ...change, before: contentOf(change.path) })) };
  replaceFile(join(undoFolder(root), `${Bun.randomUUIDv7()}.json`), JSON.stringify(done));
  write(root, changes);
  for (const old of records(root).slice(0, -KEPT_CHANGES)) rmSync(old, { force: true });
}

/** Takes back the last change made from this project, and says what it was. */
export function undoChange(root: string): string {
  const record = records(root).at(-1);
  if (!record) throw new Failure("There is no change of memory to undo.");
  const { what, changes } = JSON.parse(readFileSync(record, "utf8")) as Done;
  const edited = changes.find(({ path, text, before }) => ![text, before].includes(contentOf(path)));
  if (edited)
    throw new Failure(`Cannot undo ${what}: ${withTilde(edited.path)} has been changed since.`, {
      fix: `Edit it by hand. To reach older changes, delete ${withTilde(record)}.`,
    });
  write(
    root,
    changes.map(({ path, before }) => ({ path, text: before })),
  );
  rmSync(record);
  return what;
}

function write(root: string, changes: Change[]): void {
  const folders = SCOPES.map((scope) => memoryFolder(scope, root));
  for (const { path, text } of changes) {
    if (text === null) rmSync(path, { force: true });
    else replaceFile(path, text, folders.includes(dirname(path)) ? undefined : 0o666);
  }
  for (const scope of SCOPES)
    if (changes.some(({ path }) => dirname(path) === memoryFolder(scope, root))) writeIndex(scope, root);
}
