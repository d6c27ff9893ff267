import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { git } from "../../platform/git.ts";
import { NO_USER_CONFIG } from "./shadow-git.ts";

/** Merges two descendants of `base`. Gives nothing where their changes overlap, or the file is binary. */
export async function mergeTexts(ours: Buffer, base: Buffer, theirs: Buffer): Promise<Buffer | undefined> {
  using folder = mkdtempDisposableSync(join(tmpdir(), "chanto-merge-"));
  for (const [name, bytes] of Object.entries({ ours, base, theirs })) writeFileSync(join(folder.path, name), bytes);
  const merge = ["merge-file", "--stdout", "ours", "base", "theirs"];
  return await git(folder.path, merge, { env: NO_USER_CONFIG }).catch(() => undefined);
}
