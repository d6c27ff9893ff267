import { cpSync, mkdirSync, mkdtempSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { statOf } from "../../platform/disk.ts";
import { chantoHome } from "../../platform/paths.ts";
import type { Gap } from "./policy.ts";

/** The gaps that are no longer as they were planned. */
export function changedGaps(gaps: Gap[]): Gap[] {
  return gaps.filter(({ path, link }) => {
    const stat = statOf(path);
    return link === undefined ? stat : !stat?.isSymbolicLink() || readlinkSync(path) !== link;
  });
}

/** Puts a gap back as it was. What had taken its place is kept in Chanto's home; returns where. */
export function restoreGap({ path, link }: Gap): string {
  // If the parent has become a link, the link is what goes: the file behind it is someone else's.
  const intruder = link === undefined && statOf(dirname(path))?.isSymbolicLink() ? dirname(path) : path;
  const kept = moveAside(intruder);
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
    const beside = `${path}.blocked-${Date.now()}`;
    renameSync(path, beside);
    return beside;
  }
}
