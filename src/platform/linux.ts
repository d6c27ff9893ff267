import { readFileSync, writeFileSync } from "node:fs";
import { Failure } from "../protocol/problem.ts";
import { namesIn, textIn } from "./disk.ts";
import { bindLibc } from "./libc.ts";

const MFD_CLOEXEC = 1;
const WNOHANG = 1;
const SWEEP_MS = 1000;

const libc = bindLibc({
  memfd_create: { args: ["buffer", "u32"], returns: "int" },
  waitpid: { args: ["int", "ptr", "int"], returns: "int" },
});

/** Bun runs an embedded program or library from the temp folder. This gives a path that works if that is `noexec`. */
export function runnableCopy(embedded: string): string {
  const file = libc.memfd_create(Buffer.from("chanto\0"), MFD_CLOEXEC);
  if (file < 0)
    throw new Failure("Programs may not run from the temp folder, or from memory.", {
      fix: "Set BUN_TMPDIR to a folder where they may.",
    });
  writeFileSync(file, readFileSync(embedded));
  return `/proc/self/fd/${file}`;
}

/** Process 1 inherits every orphan. Unless it collects the dead ones, they use up the container's process ids. */
export function reapOrphans(): void {
  let earlier: string[] = [];
  let due = false;
  const schedule = (): void => {
    if (due) return;
    due = true;
    setTimeout(() => {
      due = false;
      const dead = namesIn("/proc").filter(
        (pid) => /^\d+$/.test(pid) && /\) Z 1 [^)]*$/.test(textIn(`/proc/${pid}/stat`)),
      );
      // Bun collects its own children at once, and needs their exit codes: only one that has lingered is an orphan.
      for (const pid of dead) if (earlier.includes(pid)) libc.waitpid(Number(pid), null, WNOHANG);
      earlier = dead;
      if (dead.length > 0) schedule();
    }, SWEEP_MS).unref();
  };
  process.on("SIGCHLD", schedule);
}
