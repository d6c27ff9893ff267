import { cpSync, mkdirSync, mkdtempSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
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
  const parent = join(chantoHome(), "blocked");
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const kept = join(mkdtempSync(join(parent, `${new Date().toISOString().slice(0, 10)}-`)), basename(path));
  // If a parent has become a link, the link is what goes: the file behind it is someone else's.
  const linked = statOf(dirname(path))?.isSymbolicLink();
  const intruder = linked ? dirname(path) : path;
  const stat = statOf(intruder);
  if (stat && !stat.isFIFO() && !stat.isSocket()) cpSync(intruder, kept, { recursive: true, verbatimSymlinks: true });
  rmSync(intruder, { recursive: true, force: true });
  if (link !== undefined) symlinkSync(link, path);
  return kept;
}
