import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Config } from "../../config/config.ts";
import { environment } from "../../config/environment.ts";
import { oneLine } from "../../platform/text.ts";

export const INSTALL_FFMPEG =
  "Install ffmpeg with your package manager, such as `brew install ffmpeg` or `apt install ffmpeg`.";

export function findProgram(name: string, config: Config): string | undefined {
  return Bun.which(name, { PATH: environment(config).PATH }) ?? undefined;
}

/** The line in which a program that failed says why. */
export function complaint(stderr: string): string {
  return oneLine(stderr.trim().split("\n").at(-1) ?? "", 200).replace(/\.$/, "") || "it gave no reason";
}

/** Lends a folder that only this user can open. It goes afterwards, even if Chanto exits first. */
export async function inPrivateFolder<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), "chanto-voice-"));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  process.on("exit", remove);
  try {
    return await use(folder);
  } finally {
    process.off("exit", remove);
    remove();
  }
}
