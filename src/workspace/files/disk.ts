import { closeSync, constants, existsSync, openSync, readSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { namesIn } from "../../platform/disk.ts";
import { MAX_WHOLE_FILE_BYTES } from "../../platform/input.ts";
import { nearestName } from "../../platform/suggest.ts";
import { Failure } from "../../protocol/problem.ts";

/** Files such as those in /proc report no size, and some never end. */
const UNSIZED_FILE_BYTES = 1_000_000;
const CAUSES: Record<string, string> = {
  EACCES: "the system denies access",
  ENOTDIR: "part of its path is a file, not a folder",
  ELOOP: "its symbolic links form a loop",
};

/** Straightens the quotes, dashes and spaces that a model types in their plain form. Keeps the length. */
export function plainPunctuation(text: string): string {
  return text
    .replace(/[\u2018\u2019]/g, "'")
    .replace(/[\u201c\u201d]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u00a0\u2002-\u200a\u202f]/g, " ");
}

/** The path itself if it exists, else the one path that looks the same, else the path itself. */
export function locate(path: string): string {
  if (/^[\w./\\:]*$/.test(path) || existsSync(path) || dirname(path) === path) return path;
  const folder = locate(dirname(path));
  const looks = (name: string): string => plainPunctuation(name.normalize());
  const wanted = looks(basename(path));
  const [only, second] = namesIn(folder).filter((name) => looks(name) === wanted);
  return join(folder, only !== undefined && second === undefined ? only : basename(path));
}

export function statIfThere(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    throw unusable(path, error);
  }
}

function unusable(path: string, error: unknown): Failure {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new Failure(`${path} cannot be used: ${CAUSES[code] ?? message}.`, {
    fix: "Check the path, or tell the user.",
  });
}

/** Undefined if nothing is there. Throws for anything but a regular file, since reading a pipe or device may hang. */
export function statFile(path: string): Stats | undefined {
  const stats = statIfThere(path);
  if (!stats || stats.isFile()) return stats;
  if (stats.isDirectory()) throw new Failure(`${path} is a folder.`, { fix: "List it with Glob, then name a file." });
  throw new Failure(`${path} is a pipe, socket or device, not a regular file.`, { fix: "Name a regular file." });
}

export function requireFolder(path: string): void {
  const stats = statIfThere(path);
  if (!stats) throw missing(path);
  if (!stats.isDirectory()) throw new Failure(`${path} is not a folder.`, { fix: "Name a folder, or Read the file." });
}

export function missing(path: string): Failure {
  const near = nearestName(basename(path), namesIn(dirname(path)));
  return new Failure(`${path} does not exist.`, {
    fix: near ? `Did you mean ${join(dirname(path), near)}?` : "Find the right path with Glob.",
  });
}

/** Up to `size` bytes of a regular file. */
export function readBytes(path: string, size: number, start = 0): Buffer {
  const bytes = Buffer.allocUnsafe(size || UNSIZED_FILE_BYTES);
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    let length = 0;
    while (length < bytes.length) {
      const count = readSync(fd, bytes, length, bytes.length - length, start + length);
      if (count === 0) break;
      length += count;
    }
    return bytes.subarray(0, length);
  } catch (error) {
    throw unusable(path, error);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** A whole file, or undefined if there is none. */
export function readWhole(path: string): Buffer | undefined {
  const stats = statFile(path);
  if (!stats) return undefined;
  if (stats.size <= MAX_WHOLE_FILE_BYTES) return readBytes(path, stats.size);
  throw new Failure(`${path} is over ${MAX_WHOLE_FILE_BYTES / 1e6} MB, the limit for this tool.`, {
    fix: "Use a shell command for it.",
  });
}

export function fingerprint(bytes: Uint8Array): string {
  return Bun.hash(bytes).toString(36);
}
