import { readFileSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import { statOf } from "../../platform/disk.ts";

export const SYMLINK = 0o120000;
export const REGULAR = 0o100000;
export const PERMISSIONS = 0o7777;

/** A file's content, by its git blob id, and its mode: `SYMLINK`, or `REGULAR` with its permission bits. */
export interface Version {
  hash: string;
  mode: number;
  /** Only for a file that has other names, through hard links. */
  inode?: number;
}

/** `null` is "no file". "unknown" is a file, or a moment, that was not recorded. */
export type FileState = Version | null | "unknown";

export interface PathChange {
  /** Absolute, with no link among its folders. */
  path: string;
  before: FileState;
  after: FileState;
}

export function sameState(a: FileState, b: FileState): boolean {
  if (a === "unknown" || b === "unknown") return false;
  return a?.hash === b?.hash && a?.mode === b?.mode;
}

export function blobHash(bytes: Uint8Array): string {
  return new Bun.SHA1().update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

export function sharedInode(stat: Stats): number | undefined {
  return stat.isFile() && stat.nlink > 1 ? stat.ino : undefined;
}

/** What is at a path now. A folder is "no file", and so is whatever a linked folder leads to. */
export function readVersion(path: string, maxBytes: number): { state: FileState; bytes?: Buffer } {
  const stat = statOf(path);
  try {
    if (!stat || stat.isDirectory() || realpathSync(dirname(path)) !== dirname(path)) return { state: null };
    if (!stat.isSymbolicLink() && (!stat.isFile() || stat.size > maxBytes)) return { state: "unknown" };
    const bytes = stat.isFile() ? readFileSync(path) : readlinkSync(path, "buffer");
    return {
      bytes,
      state: {
        hash: blobHash(bytes),
        mode: stat.isFile() ? REGULAR | (stat.mode & PERMISSIONS) : SYMLINK,
        inode: sharedInode(stat),
      },
    };
  } catch {
    return { state: "unknown" };
  }
}

/** File times come from a coarse clock, which runs behind `Date.now()` by up to this much. */
export const CLOCK_SLACK_MS = 12;

export function wasBornBefore(path: string, time: number): boolean {
  const stat = statOf(path);
  return stat !== undefined && (stat.birthtimeMs || stat.mtimeMs) < time - CLOCK_SLACK_MS;
}

export function hashOf(state: FileState): string | undefined {
  return state && state !== "unknown" ? state.hash : undefined;
}
