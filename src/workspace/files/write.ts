import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { canonicalPath } from "../../platform/disk.ts";
import { WINDOWS } from "../../platform/system.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { statIfThere } from "./disk.ts";
import { scratchPathBeside } from "./scratch.ts";

export interface FileWrite {
  path: string;
  /** Undefined deletes the file. */
  bytes: Uint8Array | undefined;
  /** For a new file. An existing one keeps its own. */
  mode?: number;
}

/** A write whose bytes are already on the disk, and that only has to take effect. */
interface Staged {
  commit(): void;
  /** Takes a commit back. */
  undo(): void;
}

const PERMISSION_BITS = 0o7777;

/** Writes every file or none. Symbolic links, hard links, owners and modes stay as they are. */
export function writeFiles(writes: readonly FileWrite[]): void {
  const scratch: string[] = [];
  const scratchBeside = (path: string): string => {
    scratch.push(scratchPathBeside(path));
    return scratch.at(-1) as string;
  };
  const committed: Staged[] = [];
  let current = "";
  try {
    const staged = writes.map((write) => {
      current = write.path;
      return { path: write.path, step: stage(write, scratchBeside) };
    });
    for (const { path, step } of staged) {
      current = path;
      step.commit();
      committed.push(step);
    }
  } catch (error) {
    // If an undo fails too, its error goes out instead and the scratch copies stay.
    for (const step of committed.reverse()) step.undo();
    removeAll(scratch);
    throw new Failure(`Could not write ${current}: ${toProblem(error).message}. No file was changed.`, {
      fix: "Fix that cause, or tell the user.",
    });
  }
  removeAll(scratch);
}

function removeAll(paths: string[]): void {
  for (const path of paths) if (fs.lstatSync(path, { throwIfNoEntry: false })) fs.unlinkSync(path);
}

function stage({ path, bytes, mode }: FileWrite, scratchBeside: (path: string) => string): Staged {
  if (!bytes) {
    const bin = scratchBeside(path);
    return { commit: () => fs.renameSync(path, bin), undo: () => fs.renameSync(bin, path) };
  }
  const target = linkTarget(path);
  const stats = fs.statSync(target, { throwIfNoEntry: false });
  if (!stats) {
    fs.mkdirSync(dirname(target), { recursive: true });
    const draft = scratchBeside(target);
    create(draft, bytes, mode);
    return { commit: () => fs.renameSync(draft, target), undo: () => fs.unlinkSync(target) };
  }

  // A rename would go through even where the file itself is read-only.
  fs.accessSync(target, fs.constants.W_OK);
  const before = fs.readFileSync(target);
  const draft = scratchBeside(target);
  create(draft, bytes, 0o600);
  const undo = (): void => overwrite(target, before);
  // On Windows a rename would drop the file's access list, and fail while an editor holds the file open.
  const replaceable = !WINDOWS && stats.nlink === 1 && takeIdentity(draft, stats);
  const commit = (): void => {
    if (replaceable && replace(draft, target)) return;
    // A rename would cut the file off from its other names or its owner. The whole draft stays until this is done.
    try {
      overwrite(target, bytes);
    } catch (error) {
      undo();
      throw error;
    }
  };
  return { commit, undo };
}

/** Where a write to `path` lands, even through a link to a file that does not exist yet. */
export function linkTarget(path: string): string {
  if (statIfThere(path)) return canonicalPath(path);
  if (dirname(path) === path) throw new Failure(`There is no drive ${path}`);
  if (!fs.lstatSync(path, { throwIfNoEntry: false })) return join(linkTarget(dirname(path)), basename(path));
  return linkTarget(resolve(canonicalPath(dirname(path)), fs.readlinkSync(path)));
}

function create(path: string, bytes: Uint8Array, mode?: number): void {
  fs.writeFileSync(path, bytes, { flag: "wx", mode, flush: true });
}

/** False for a file that is itself a mount point, as one shared with a container is. */
function replace(draft: string, target: string): boolean {
  try {
    fs.renameSync(draft, target);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EBUSY") return false;
    throw error;
  }
}

function takeIdentity(path: string, { uid, gid, mode }: fs.Stats): boolean {
  try {
    fs.chownSync(path, uid, gid);
    fs.chmodSync(path, mode & PERMISSION_BITS);
    return true;
  } catch {
    return false;
  }
}

/** Never truncates first, so the old content's space is still there if it has to be put back. */
function overwrite(path: string, bytes: Uint8Array): void {
  const fd = fs.openSync(path, "r+");
  try {
    for (let done = 0; done < bytes.length; ) done += fs.writeSync(fd, bytes, done, bytes.length - done, done);
    fs.ftruncateSync(fd, bytes.length);
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}
