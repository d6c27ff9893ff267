import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { chantoHome } from "../platform/paths.ts";
import { Failure } from "../protocol/problem.ts";
import { MIGRATIONS } from "./migrations.ts";

const BUSY_TIMEOUT_MS = 10_000;

export function openSavedSessions(): Database {
  mkdirSync(chantoHome(), { recursive: true, mode: 0o700 });
  return openDatabase(join(chantoHome(), "sessions.db"));
}

export function openDatabase(path: string): Database {
  const db = new Database(path, { strict: true, create: true });
  db.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL`);
  if (schemaVersion(db) !== MIGRATIONS.length) db.transaction(() => migrate(db)).immediate();
  return db;
}

function schemaVersion(db: Database): number {
  return db.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0;
}

function migrate(db: Database): void {
  // Read again under the lock: another process may have migrated meanwhile.
  const version = schemaVersion(db);
  if (version > MIGRATIONS.length) {
    throw new Failure(`${db.filename} was written by a newer Chanto (schema ${version}).`, {
      fix: "Upgrade Chanto, or run with --no-session-persistence. The file is unchanged.",
    });
  }
  for (const migration of MIGRATIONS.slice(version)) db.run(migration);
  db.run(`PRAGMA user_version = ${MIGRATIONS.length}`);
}
