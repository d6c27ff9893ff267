import { WINDOWS } from "./system.ts";

/** A program and all that it has started. */
export interface ProcessTree {
  /** Says whether any of them is left. 0 only asks. */
  signal(signal: "SIGTERM" | "SIGKILL" | 0): boolean;
}

/** For `Bun.spawn`: away from the terminal and its ctrl+c. On Windows, `detached` would open a window for each grandchild. */
export const APART = WINDOWS ? { windowsHide: true } : { detached: true };

/** Loaded before any child starts, so that none has time to start another before it is in its job. Other builds drop it. */
const windows =
  process.platform === "win32" ? (require("./windows/job.ts") as typeof import("./windows/job.ts")) : undefined;

/** For a child that has just been started `APART`. */
export function treeOf(child: Bun.Subprocess, tethered = false): ProcessTree {
  if (windows) return windows.jobOf(child, tethered);
  let ended = false;
  return {
    signal(signal) {
      try {
        return !ended && process.kill(-child.pid, signal);
      } catch {
        // A group that has ended is never signalled again, as its number can be reused.
        ended = true;
        return false;
      }
    },
  };
}
