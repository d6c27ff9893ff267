import type { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { tryLock } from "../platform/lock.ts";
import { Failure, toProblem } from "../protocol/problem.ts";
import { isDamage, keepTornLog, salvage } from "./damage.ts";
import { hasCode, IN_MEMORY, openDatabase } from "./database.ts";

/** The way to the database: it opens on first use, survives damage, and explains other failures. */
export class Connection {
  private db?: Database;

  constructor(
    readonly path: string,
    readonly warn: (message: string) => void,
  ) {}

  read<Result>(work: (db: Database) => Result): Result {
    try {
      return this.surviveDamage(work);
    } catch (error) {
      throw error instanceof Failure ? error : this.explain(error);
    }
  }

  /** One short transaction. `work` may run twice, so it should change nothing but the database. */
  write<Result>(work: (db: Database) => Result): Result {
    return this.read((db) => db.transaction(work).immediate(db));
  }

  /** Becomes a session's one writer, unless it has one already. */
  claim(sessionId: string): Disposable | undefined {
    if (this.path === IN_MEMORY) return new DisposableStack();
    return this.read(() => tryLock(join(dirname(this.path), "locks", encodeURIComponent(sessionId))));
  }

  close(): void {
    this.db?.close();
    this.db = undefined;
  }

  private surviveDamage<Result>(work: (db: Database) => Result): Result {
    try {
      return work(this.open());
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.close();
      this.warn(
        `The session database was damaged. What could be read is loaded; the file is kept as ${salvage(this.path)}.`,
      );
      return work(this.open());
    }
  }

  private open(): Database {
    if (this.db) return this.db;
    if (this.path !== IN_MEMORY) mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    this.db = openDatabase(this.path);
    const torn = this.path === IN_MEMORY ? undefined : keepTornLog(this.db);
    if (torn)
      this.warn(
        `The session database's log was cut short, so its latest steps may be missing. A copy is kept as ${torn}.`,
      );
    return this.db;
  }

  private explain(error: unknown): Failure {
    const cure = hasCode(error, "BUSY", "LOCKED")
      ? "Close the program that has it locked"
      : hasCode(error, "FULL")
        ? "Free some disk space"
        : "Set CHANTO_HOME to a folder that you can write to";
    const { message, detail } = toProblem(error);
    return new Failure(`Can't use the session database ${this.path}: ${message}.`, {
      fix: `${cure}, or run with --no-session-persistence.`,
      detail,
    });
  }
}
