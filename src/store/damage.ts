import { Database, type SQLQueryBindings } from "bun:sqlite";
import { copyFileSync, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { hasCode, openDatabase } from "./database.ts";
import { indexEntry, KEYS_PER_SESSION, spokenEntries } from "./entries.ts";

const TABLES = ["sessions", "entries", "requests", "ledger", "pull_requests"];
const WAL_HEADER_BYTES = 32;
const WAL_FRAME_BYTES = 24 + 4096;
/** How many keys to try one by one past a damaged page, before jumping to the next session's. */
const PROBES = 300;

export function isDamage(error: unknown): boolean {
  return hasCode(error, "CORRUPT", "NOTADB");
}

const keptName = (path: string): string => `${path}.damaged-${Date.now()}`;

/** SQLite drops a half-written end of its log without a word. Keeps a copy of such a log, and returns its path. */
export function keepTornLog(db: Database): string | undefined {
  const wal = `${db.filename}-wal`;
  const torn = (): boolean => {
    const size = statSync(wal, { throwIfNoEntry: false })?.size ?? 0;
    return size > 0 && (size - WAL_HEADER_BYTES) % WAL_FRAME_BYTES !== 0;
  };
  if (!torn()) return undefined;
  const kept = keptName(wal);
  // Under the write lock, an odd size cannot be another process in the middle of a commit.
  db.transaction(() => torn() && copyFileSync(wal, kept)).immediate();
  if (!existsSync(kept)) return undefined;
  db.run("PRAGMA wal_checkpoint(TRUNCATE)");
  return kept;
}

/** Moves a damaged database aside, and puts every readable row in a new one. Returns where the old one is. */
export function salvage(path: string): string {
  const kept = keptName(path);
  renameSync(path, kept);
  if (existsSync(`${path}-wal`)) renameSync(`${path}-wal`, `${kept}-wal`);
  rmSync(`${path}-shm`, { force: true });

  using damaged = new Database(kept, { readonly: true });
  using fresh = openDatabase(path);
  fresh.transaction(() => {
    for (const table of TABLES) copyReadableRows(damaged, fresh, table);
    for (const [key, entry] of spokenEntries(fresh, [0, Number.MAX_SAFE_INTEGER])) indexEntry(fresh, key, entry);
    // A new session must not be given the key of entries whose own session row was lost.
    fresh.run(
      `INSERT OR IGNORE INTO sessions (key, id, root, cwd, first_prompt, head, created, updated)
       SELECT key / ${KEYS_PER_SESSION}, id, '', '', 'Recovered session', max(key), 0, 0
       FROM entries GROUP BY key / ${KEYS_PER_SESSION}`,
    );
  })();
  return kept;
}

function copyReadableRows(from: Database, to: Database, table: string): void {
  const lastSession = to.query<{ key: number | null }, []>("SELECT max(key) AS key FROM sessions").get()?.key ?? 0;
  for (let next = 0, failures = 0; ; ) {
    try {
      const [row] = from.query(`SELECT * FROM ${table} WHERE key >= ? ORDER BY key LIMIT 1`).values(next);
      if (!row) return;
      next = Math.max(Number(row[0]), next) + 1;
      failures = 0;
      to.query(`INSERT OR IGNORE INTO ${table} VALUES (${row.map(() => "?").join()})`).run(
        ...(row as SQLQueryBindings[]),
      );
    } catch {
      next++;
      if (++failures < PROBES) continue;
      const nextSession = Math.floor(next / KEYS_PER_SESSION) + 1;
      if (table !== "entries" || nextSession > lastSession) return;
      next = nextSession * KEYS_PER_SESSION;
      failures = 0;
    }
  }
}
