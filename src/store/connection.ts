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

interface OpenFile {
  db?: Database;
  /** The file that was last opened. */
  inode?: number;
  impatient: boolean;
  users: Set<Connection>;
}

/** A server's sessions share one handle, since each costs half a megabyte. No transaction outlasts its call. */
const files = new Map<string, OpenFile>();

/** The way to the database: it opens on first use, survives damage, and explains other failures. */
export class Connection {
  private readonly file: OpenFile;

  constructor(
    readonly path: string,
    readonly warn: (message: string) => void,
  ) {
    this.file = files.get(path) ?? { impatient: false, users: new Set() };
    if (path !== IN_MEMORY) files.set(path, this.file);
  }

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
    this.leaveIfMoved();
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
    this.file.users.delete(this);
    if (this.file.users.size === 0) this.closeFile();
  }

  /** Its other users open it again when they need it. */
  private closeFile(): void {
    this.file.db?.close();
    this.file.db = undefined;
    this.file.impatient = false;
  }

  /** Another process may have set the file aside as damaged, and what is added to it then would be lost. */
  private leaveIfMoved(): void {
    if (this.file.db && this.file.inode !== statOf(this.path)?.ino) this.closeFile();
  }

  private surviveDamage<Result>(work: (db: Database) => Result): Result {
    try {
      return work(this.open());
    } catch (error) {
      const wasDropped = toProblem(error).message.includes("no such table") && this.file.db && lacksTable(this.file.db);
      if (!isDamage(error) && !wasDropped) throw error;
      this.closeFile();
      setAside(this.path, this.file.inode);
      return work(this.open());
    }
  }

  private open(): Database {
    if (!this.file.users.has(this)) this.leaveIfMoved();
    this.file.users.add(this);
    if (this.file.db) return this.file.db;
    if (this.path === IN_MEMORY) {
      this.file.db = openDatabase(IN_MEMORY);
      return this.file.db;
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
    this.file.inode = statOf(this.path)?.ino;
    this.file.db = openDatabase(this.path);
    this.file.inode ??= statOf(this.path)?.ino;
    const torn = keepTornLog(this.file.db);
    if (torn)
      this.warn(
        `The session database's log was cut short, so its latest steps may be missing. A copy is kept as ${torn}.`,
      );
    return this.file.db;
  }

  private setImpatient(impatient: boolean): void {
    if (impatient !== this.file.impatient)
      this.file.db?.run(`PRAGMA busy_timeout = ${impatient ? SHORT_WAIT_MS : BUSY_TIMEOUT_MS}`);
    this.file.impatient = impatient;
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
