import { cpSync, mkdirSync, mkdtempSync, readlinkSync, renameSync, rmSync, type Stats, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { namesIn, statOf } from "../../platform/disk.ts";
import { chantoHome } from "../../platform/paths.ts";
import type { Gap } from "./policy.ts";

/** Inode numbers are reused at once, so the time of birth goes with them. */
export function identityOf(stat: Stats): string {
  return `${stat.ino}:${stat.birthtimeMs}`;
}

/** The gaps that are no longer as they were planned. */
export function changedGaps(gaps: Gap[]): Gap[] {
  return gaps.filter(({ path, link, emptyFolder }) => {
    const stat = statOf(path);
    if (emptyFolder && stat?.isDirectory()) return identityOf(stat) !== emptyFolder && namesIn(path).length > 0;
    return link === undefined ? stat : !stat?.isSymbolicLink() || readlinkSync(path) !== link;
  });
}

/** Puts a gap back as it was. What had taken its place is kept, by default in Chanto's home; returns where. */
export function restoreGap({ path, link }: Gap, keep: (path: string) => string = moveAside): string {
  // If the parent has become a link, the link is what goes: the file behind it is someone else's.
  const intruder = link === undefined && statOf(dirname(path))?.isSymbolicLink() ? dirname(path) : path;
  const kept = keep(intruder);
  if (link !== undefined) symlinkSync(link, path);
  return kept;
}

function moveAside(path: string): string {
  try {
    const parent = join(chantoHome(), "blocked");
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    const kept = join(mkdtempSync(join(parent, `${new Date().toISOString().slice(0, 10)}-`)), basename(path));
    if (statOf(path)) cpSync(path, kept, { recursive: true, verbatimSymlinks: true });
    rmSync(path, { recursive: true, force: true });
    return kept;
  } catch {
    // What cannot be copied or removed must still lose the name that gives it effect.
    return moveBeside(path);
  }
}

export function moveBeside(path: string): string {
  const beside = `${path}.blocked-${Date.now()}`;
  if (statOf(path)) renameSync(path, beside);
  return beside;
}
