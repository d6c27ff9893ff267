import type { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { statOf } from "../platform/disk.ts";
import { tryLock } from "../platform/lock.ts";
import { Failure, toProblem } from "../protocol/problem.ts";
import { locksFolder, rescue, setAside, wasEmptied } from "./damage.ts";
import { BUSY_TIMEOUT_MS, hasCode, IN_MEMORY, isDamage, lacksTable, openDatabase } from "./database.ts";
import { keepOrphanedLog, keepTornLog, trimLog } from "./wal.ts";

/** Once a lock has outlasted the full wait, the writes that follow do not each wait as long. */
const SHORT_WAIT_MS = 200;

/** The way to the database: it opens on first use, survives damage, and explains other failures. */
export class Connection {
  private db?: Database;
  /** The file that was last opened. */
  private inode?: number;
  private impatient = false;

  constructor(
    readonly path: string,
    readonly warn: (message: string) => void,
  ) {}

  read<Result>(work: (db: Database) => Result): Result {
    try {
      return this.surviveDamage(work);
    } catch (error) {
      if (error instanceof Failure) throw error;
      if (hasCode(error, "BUSY")) this.setImpatient(true);
      throw this.explain(error);
    }
  }

  /** One short transaction. `work` may run twice, so it should change nothing but the database. */
  write<Result>(work: (db: Database) => Result): Result {
    // Another process has set the file aside as damaged, and what is added to it now would be lost.
    if (this.db && this.inode !== statOf(this.path)?.ino) this.close();
    return this.read((db) => {
      try {
        const result = db.transaction(work).immediate(db);
        this.setImpatient(false);
        return result;
      } catch (error) {
        if (hasCode(error, "FULL")) trimLog(db);
        throw error;
      }
    });
  }

  /** Becomes a session's one writer, unless it has one already. */
  claim(sessionId: string): Disposable | undefined {
    if (this.path === IN_MEMORY) return new DisposableStack();
    return this.read(() => tryLock(join(locksFolder(this.path), encodeURIComponent(sessionId))));
  }

  close(): void {
    this.db?.close();
    this.db = undefined;
  }

  private surviveDamage<Result>(work: (db: Database) => Result): Result {
    try {
      return work(this.open());
    } catch (error) {
      const wasDropped = toProblem(error).message.includes("no such table") && this.db && lacksTable(this.db);
      if (!isDamage(error) && !wasDropped) throw error;
      this.close();
      setAside(this.path, this.inode);
      return work(this.open());
    }
  }

  private open(): Database {
    if (this.db) return this.db;
    if (this.path === IN_MEMORY) {
      this.db = openDatabase(IN_MEMORY);
      return this.db;
    }
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    const kept = rescue(this.path);
    if (kept) this.warn(`The session database was damaged. What could be read is loaded; the file is kept as ${kept}.`);
    if (wasEmptied(this.path)) {
      const log = keepOrphanedLog(this.path);
      this.warn(
        `The session database was damaged: ${this.path} had been emptied, so its sessions are gone unless you have a backup.${log ? ` Its log is kept as ${log}.` : ""}`,
      );
    }
    this.inode = statOf(this.path)?.ino;
    this.db = openDatabase(this.path);
    this.inode ??= statOf(this.path)?.ino;
    const torn = keepTornLog(this.db);
    if (torn)
      this.warn(
        `The session database's log was cut short, so its latest steps may be missing. A copy is kept as ${torn}.`,
      );
    return this.db;
  }

  private setImpatient(impatient: boolean): void {
    if (impatient !== this.impatient)
      this.db?.run(`PRAGMA busy_timeout = ${impatient ? SHORT_WAIT_MS : BUSY_TIMEOUT_MS}`);
    this.impatient = impatient;
  }

  private explain(error: unknown): Failure {
    // With no room for its index, SQLite reports an I/O error.
    const isFull = hasCode(error, "FULL", "IOERR_SHMSIZE") || (error as NodeJS.ErrnoException).code === "ENOSPC";
    const cure = hasCode(error, "BUSY", "LOCKED")
      ? "Close the program that has it locked"
      : isFull
        ? "Free some disk space"
        : "Set CHANTO_HOME to a folder that you can write to";
    const { message, detail } = toProblem(error);
    return new Failure(`Can't use the session database ${this.path}: ${message}.`, {
      fix: `${cure}, or run with --no-session-persistence.`,
      detail,
    });
  }
}
