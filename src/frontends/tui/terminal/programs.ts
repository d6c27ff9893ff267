import { mkdtemp, rm, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { inShell } from "../../../platform/programs.ts";
import { WINDOWS } from "../../../platform/system.ts";
import { Failure } from "../../../protocol/problem.ts";
import type { Screen } from "./screen.ts";

/** Opens text in the user's editor. Resolves to what was saved, or to nothing if it was closed without saving. */
export async function editElsewhere(screen: Screen, name: string, text: string): Promise<string | undefined> {
  const editor = process.env.VISUAL || process.env.EDITOR || (WINDOWS ? "notepad" : "vi");
  const folder = await mkdtemp(join(tmpdir(), "chanto-edit-"));
  const path = join(folder, basename(name));
  try {
    await Bun.write(path, text);
    // An old date makes even a save without changes show.
    await utimes(path, 1, 1);
    let code = 0;
    await screen.lend(async () => {
      // As for git, the variable is a shell command and the path its argument.
      const { argv, env } = inShell(`${editor} "$CHANTO_FILE"`, { ...process.env, CHANTO_FILE: path });
      code = await Bun.spawn(argv, { env, stdio: ["inherit", "inherit", "inherit"] }).exited;
    });
    if (code !== 0) {
      throw new Failure(`The editor (${editor}) exited with ${code}, so nothing was changed.`, {
        fix: "Set VISUAL or EDITOR to the editor that you want.",
      });
    }
    const saved = Bun.file(path);
    return saved.lastModified === 1000 ? undefined : Buffer.from(await saved.bytes()).toString();
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Stops as a job of the user's shell, until `fg`. */
export async function suspend(screen: Screen): Promise<void> {
  if (WINDOWS) return;
  await screen.lend(async () => {
    process.kill(0, "SIGTSTP");
    // The stop lands during this pause. Waiting for SIGCONT would hang where no shell does job control.
    await Bun.sleep(20);
  });
}
