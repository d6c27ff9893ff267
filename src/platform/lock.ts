import { Database, type SQLiteError } from "bun:sqlite";
import { mkdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { WINDOWS } from "./system.ts";

const POLL_MS = 5;

const inode = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.ino;

/** Takes a lock that the system frees when its holder dies. SQLite's file locking does that on every platform. */
export function tryLock(path: string): Disposable | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const db = new Database(path, { create: true });
  const opened = inode(path);
  try {
    // A journal on disk would need free space.
    db.run("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    db.close();
    const { code } = error as SQLiteError;
    if (code?.startsWith("SQLITE_BUSY")) return undefined;
    if (code !== "SQLITE_NOTADB") throw error;
    // A lock file is empty, unless it is damaged.
    truncateSync(path);
    return tryLock(path);
  }
  if (opened === undefined || inode(path) !== opened) {
    // The last holder removed the file between our opening and locking it.
    db.close();
    return tryLock(path);
  }
  return {
    [Symbol.dispose](): void {
      // Windows cannot remove an open file, and removing it after closing would race with the next holder.
      if (!WINDOWS) rmSync(path, { force: true });
      db.close();
    },
  };
}

export async function waitForLock(path: string, signal: AbortSignal): Promise<Disposable> {
  for (;;) {
    signal.throwIfAborted();
    const lock = tryLock(path);
    if (lock) return lock;
    await Bun.sleep(POLL_MS);
  }
}
