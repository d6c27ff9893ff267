import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { namesIn } from "../../platform/disk.ts";

const SCRATCH_FILE = /^\.chanto-[0-9a-f]{8}\.tmp$/;

/** A new name in the same folder, from which a rename is atomic. */
export function scratchPathBeside(path: string): string {
  return join(dirname(path), `.chanto-${crypto.randomUUID().slice(0, 8)}.tmp`);
}

/** Removes the drafts that a killed write left beside these files. */
export function sweepScratch(files: readonly { path: string }[]): void {
  for (const folder of new Set(files.map(({ path }) => dirname(path))))
    for (const name of namesIn(folder)) if (SCRATCH_FILE.test(name)) rmSync(join(folder, name), { force: true });
}
