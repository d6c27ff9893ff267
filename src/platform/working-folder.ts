import { accessSync, constants, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Failure } from "../protocol/problem.ts";
import { statOf } from "./disk.ts";
import { chantoHome } from "./paths.ts";

/** Stands in for a read-only home. Its name is fixed, so that every session's sandbox knows to guard it. */
export function spareHome(): string {
  return join(tmpdir(), `chanto-${process.getuid?.() ?? "user"}`);
}

/** Makes a private folder for files that a session needs only while it runs. No sandboxed command can write to it. */
export function workingFolder(name: "shell" | "transcripts"): string {
  try {
    return writable(join(chantoHome(), name));
  } catch {
    const spare = spareHome();
    if (!statOf(spare)) writable(spare);
    const stat = statOf(spare);
    if (stat?.isDirectory() && stat.uid === (process.getuid?.() ?? stat.uid)) return writable(join(spare, name));
    throw new Failure(`${chantoHome()} can't be written to, and ${spare} is not a folder of yours.`, {
      fix: "Set CHANTO_HOME or TMPDIR to a folder that you can write to.",
    });
  }
}

function writable(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  accessSync(folder, constants.W_OK);
  return folder;
}
