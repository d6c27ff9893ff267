import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { statOf } from "../../platform/disk.ts";
import { signature } from "./scan.ts";
import { NEVER_STORED, type ShadowGit } from "./shadow-git.ts";

/** Up to here, looking at every file is quicker than starting git. */
const MOST_ENTRIES = 500;
/** A file this new could change again within one tick of the coarsest file clock, so its bytes count too. */
const FRESH_MS = 2000;
const MOST_FRESH_BYTES = 500_000;

/** A small project's files at one moment. */
export interface Glance {
  time: number;
  files: string;
}

/** Two glances with the same `time` are equal only if nothing changed. Gives nothing where that is not cheap to tell. */
export function glance(git: ShadowGit, time = Date.now()): Glance | undefined {
  const excludes = statOf(git.excludes());
  const lines = [excludes ? signature(excludes) : ""];
  const folders = [git.root];
  let freshBytes = 0;
  const isFresh = (stat: Stats): boolean => stat.isFile() && stat.ctimeMs > time - FRESH_MS;
  try {
    for (const folder of folders) {
      const items = readdirSync(folder, { withFileTypes: true });
      if (lines.length + folders.length + items.length > MOST_ENTRIES) return undefined;
      for (const item of items) {
        const path = `${folder}/${item.name}`;
        if (item.name === ".git") continue;
        if (item.isDirectory()) {
          if (!NEVER_STORED.includes(`${item.name}/`)) folders.push(path);
          continue;
        }
        const stat = lstatSync(path);
        if (isFresh(stat)) freshBytes += stat.size;
        if (freshBytes > MOST_FRESH_BYTES || stat.isDirectory()) return undefined;
        lines.push(`${path}\0${signature(stat)} ${isFresh(stat) ? Bun.hash(readFileSync(path)) : ""}`);
      }
    }
  } catch {
    return undefined;
  }
  return { time, files: lines.join("\0") };
}
