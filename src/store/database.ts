import { Database, SQLiteError } from "bun:sqlite";
import { chmodSync } from "node:fs";
import { Failure } from "../protocol/problem.ts";
import { MIGRATIONS } from "./migrations.ts";

export const IN_MEMORY = ":memory:";

export const BUSY_TIMEOUT_MS = 10_000;
const RETRY_MS = 5;

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof SQLiteError && codes.some((code) => error.code?.startsWith(`SQLITE_${code}`));
}

class Unsound extends Error {}

export function isDamage(error: unknown): boolean {
  return error instanceof Unsound || hasCode(error, "CORRUPT", "NOTADB");
}

/** Throws if the file is damaged. A query can pass over a torn page without noticing. */
export function checkSoundness(db: Database): void {
  if (db.query("PRAGMA quick_check(1)").values()[0]?.[0] !== "ok" || lacksTable(db)) throw new Unsound("it is damaged");
}

/** Whether a table was dropped. A file of another version is not judged, as it has other tables. */
export function lacksTable(db: Database): boolean {
  if (schemaVersion(db) !== MIGRATIONS.length) return false;
  const tablesIn = (one: Database): Set<unknown> =>
    new Set(one.query("SELECT name FROM sqlite_schema WHERE type = 'table'").values().flat());
  using whole = openDatabase(IN_MEMORY);
  return !tablesIn(whole).isSubsetOf(tablesIn(db));
}

/** Opens a database at the current schema. */
export function openDatabase(path: string, migrations = MIGRATIONS): Database {
  const db = new Database(path, { strict: true, create: true });
  try {
    db.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -500`);
    const version = schemaVersion(db);
    if (version === 0 && path !== IN_MEMORY) {
      chmodSync(path, 0o600);
      useWriteAheadLog(db);
    }
    if (version !== migrations.length) db.transaction(() => migrate(db, migrations)).immediate();
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** The switch is stored in the file. It ignores the busy time-out when another process is making it too. */
function useWriteAheadLog(db: Database): void {
  for (let waited = 0; ; waited += RETRY_MS) {
    try {
      // The file is still empty, so there is nothing to wait for the disk for.
      db.run("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
      return;
    } catch (error) {
      if (!hasCode(error, "BUSY") || waited > BUSY_TIMEOUT_MS) throw error;
      Bun.sleepSync(RETRY_MS);
    }
  }
}

export function schemaVersion(db: Database): number {
  return db.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0;
}

export function refuseNewer(db: Database, version: number, migrations = MIGRATIONS): void {
  if (version > migrations.length) {
    throw new Failure(`${db.filename} was written by a newer Chanto (schema ${version}).`, {
      fix: "Upgrade Chanto, or run with --no-session-persistence. The file is unchanged.",
    });
  }
}

function migrate(db: Database, migrations: readonly string[]): void {
  // Read again under the lock: another process may have migrated meanwhile.
  const version = schemaVersion(db);
  refuseNewer(db, version, migrations);
  for (const migration of migrations.slice(version)) db.run(migration);
  db.run(`PRAGMA user_version = ${migrations.length}`);
}
