import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { git } from "../../platform/git.ts";
import { NO_USER_CONFIG } from "./shadow-git.ts";

/** Merges two descendants of `base`. Gives nothing where their changes overlap, or the file is binary. */
export async function mergeTexts(ours: Buffer, base: Buffer, theirs: Buffer): Promise<Buffer | undefined> {
  const folder = mkdtempSync(join(tmpdir(), "chanto-merge-"));
  try {
    for (const [name, bytes] of Object.entries({ ours, base, theirs })) writeFileSync(join(folder, name), bytes);
    return await git(folder, ["merge-file", "--stdout", "ours", "base", "theirs"], { env: NO_USER_CONFIG }).catch(
      () => undefined,
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
