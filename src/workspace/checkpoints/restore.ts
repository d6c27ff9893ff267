import * as fs from "node:fs";
import { dirname } from "node:path";
import { statOf } from "../../platform/disk.ts";
import { ancestors } from "../../platform/paths.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { scratchPathBeside } from "../files/scratch.ts";
import { writeFiles } from "../files/write.ts";
import type { Contents } from "./contents.ts";
import type { Move, Plan } from "./plan.ts";
import { PERMISSIONS, readVersion, SYMLINK, type Version, wasBornBefore } from "./version.ts";

/**
 * Carries out moves whose contents are loaded. Running it again finishes a run that was cut short.
 * Folders made after `since` go once they are empty.
 */
export function restore(moves: Move[], contents: Contents, since: number): Plan["stuck"] {
  const stuck: Plan["stuck"] = [];
  // Deletions go first: one may free the place of a file or folder that comes back.
  for (const move of moves.toSorted((a, b) => Number(a.after !== null) - Number(b.after !== null))) {
    try {
      restoreOne(move, contents, since);
    } catch (error) {
      const { message } = toProblem(error);
      stuck.push({ path: move.path, why: /\b(?:ENOSPC|EDQUOT)\b/.test(message) ? "the disk is full" : message });
    }
  }
  return stuck;
}

function restoreOne({ path, before, after }: Move, contents: Contents, since: number): void {
  const { state: now } = readVersion(path, contents.maxFileBytes);
  const replacesLink = before?.mode === SYMLINK || after?.mode === SYMLINK;
  const expected = now !== "unknown" && ([before?.hash, after?.hash].includes(now?.hash) || (!now && replacesLink));
  if (!expected) throw new Failure("it changed again meanwhile");

  if (after) place(path, after, now, contents);
  else if (now) {
    fs.unlinkSync(path);
    removeEmptied(dirname(path), since);
  }
}

function place(path: string, version: Version, now: Version | null, contents: Contents): void {
  const bytes = contents.get(version.hash);
  if (!bytes) throw new Failure("its checkpoint is gone");
  const mode = version.mode & PERMISSIONS;
  // A hard link that was made later leads to another file, which a write through it would change too.
  const isSameFile = now && now.mode !== SYMLINK && (now.inode === undefined || now.inode === version.inode);
  if (!now) makeRoomFor(path);

  if (version.mode === SYMLINK) {
    if (now) fs.unlinkSync(path);
    fs.symlinkSync(bytes, path);
  } else if (isSameFile) rewrite(path, now.hash === version.hash ? undefined : bytes, now.mode & PERMISSIONS, mode);
  else replace(path, bytes, mode);
}

function replace(path: string, bytes: Buffer, mode: number): void {
  const draft = scratchPathBeside(path);
  try {
    fs.writeFileSync(draft, bytes, { flag: "wx", mode: 0o600, flush: true });
    fs.chmodSync(draft, mode);
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Keeps the file's owner and other names. Only its owner may set a mode, so one that is right is left alone. */
function rewrite(path: string, bytes: Buffer | undefined, oldMode: number, mode: number): void {
  const setMode = (wanted: number): void => {
    if ((fs.statSync(path).mode & PERMISSIONS) !== wanted) fs.chmodSync(path, wanted);
  };
  try {
    if (bytes) setMode(oldMode | 0o200);
    if (bytes) writeFiles([{ path, bytes }]);
  } catch (error) {
    setMode(oldMode);
    throw error;
  }
  setMode(mode);
}

function makeRoomFor(path: string): void {
  const nearest = ancestors(dirname(path)).find(statOf) as string;
  if (!statOf(nearest)?.isDirectory() || fs.realpathSync(nearest) !== nearest) {
    throw new Failure("a file or link stands where its folder was");
  }
  fs.mkdirSync(dirname(path), { recursive: true });
  if (!statOf(path)) return;
  if (fs.readdirSync(path, { recursive: true, withFileTypes: true }).some((item) => !item.isDirectory())) {
    throw new Failure("a folder with other files stands in its place");
  }
  fs.rmSync(path, { recursive: true });
}

function removeEmptied(start: string, since: number): void {
  for (const folder of ancestors(start)) {
    if (wasBornBefore(folder, since)) return;
    try {
      fs.rmdirSync(folder);
    } catch {
      return;
    }
  }
}
