import { readlinkSync } from "node:fs";
import { dirname } from "node:path";
import { statOf, targetStatOf } from "../platform/disk.ts";
import { isInside } from "../platform/paths.ts";
import { WINDOWS } from "../platform/system.ts";
import { realWindowsPath } from "../platform/windows/real-path.ts";

const MAX_LINKS = 40;

export function exists(path: string): boolean {
  return statOf(path) !== undefined;
}

export function isFolder(path: string): boolean {
  return targetStatOf(path)?.isDirectory() ?? false;
}

/**
 * Where the system would end up for an absolute path, whether or not the file exists: a dangling link is followed,
 * and `link/..` is the parent of the link's target. `known` is a folder that is already real, to save work.
 */
export function realPath(path: string, known = "/"): string {
  if (WINDOWS) return realWindowsPath(path, known);
  let real = isInside(known, path) ? known : "/";
  const pending = path.slice(real.length).split("/").reverse();
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "" || name === ".") continue;
    const next = name === ".." ? dirname(real) : `${real === "/" ? "" : real}/${name}`;
    if (links < MAX_LINKS && statOf(next)?.isSymbolicLink()) {
      const target = readlinkSync(next);
      links++;
      if (target.startsWith("/")) real = "/";
      pending.push(...target.split("/").reverse());
    } else real = next;
  }
  return real;
}

export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]{}!]/g, "\\$&");
}
