import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { textIn } from "../../platform/disk.ts";
import { SELF } from "../../platform/self.ts";
import type { Janitor } from "../shell/janitor.ts";
import { changedGaps, moveBeside, restoreGap } from "./gaps.ts";
import type { Gap } from "./policy.ts";

/** The sandbox dies with Chanto, but not in the same instant. */
const PAUSES_MS = [0, 100, 500];

/** Leaves the last look at the gaps to the janitor, in case Chanto is killed while the sandbox is at work. */
export class Sweep {
  private readonly file: string;
  private listed = "[]";

  /** `folder` must be out of the sandbox's reach, and outlast the janitor's earlier chores. */
  constructor(janitor: Janitor, folder: string) {
    this.file = join(folder, "gaps.json");
    janitor.atEnd("sh", "-c", '[ -e "$0" ] && exec "$@" "$0"', this.file, ...SELF, "--sandbox-sweep");
  }

  /** Replaces the list, in one step. */
  cover(gaps: Gap[]): void {
    const list = JSON.stringify(gaps);
    if (list === this.listed) return;
    try {
      if (gaps.length === 0) rmSync(this.file, { force: true });
      else {
        writeFileSync(`${this.file}.new`, list);
        renameSync(`${this.file}.new`, this.file);
      }
      this.listed = list;
    } catch {
      // A full disk must not stop the command that would clear it. Chanto's own check still follows.
    }
  }
}

/** What the janitor runs. Nobody is left to say where a file went, so it stays in sight, under a name with no effect. */
export async function sweep(file: string): Promise<void> {
  const gaps: Gap[] = JSON.parse(textIn(file));
  for (const pause of PAUSES_MS) {
    await Bun.sleep(pause);
    await Promise.allSettled(changedGaps(gaps).map(async (gap) => restoreGap(gap, moveBeside)));
  }
}
