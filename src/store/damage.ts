import { Database } from "bun:sqlite";
import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { statOf, targetStatOf } from "../platform/disk.ts";
import { tryLock } from "../platform/lock.ts";
import { typedText } from "../protocol/entry.ts";
import { BUSY_TIMEOUT_MS, hasCode, openDatabase } from "./database.ts";
import { indexEntry, KEYS_PER_SESSION, keyRange, spokenEntries } from "./entries.ts";
import { previewOf } from "./log.ts";
import { type Row, rowsOnPages } from "./pages.ts";

/** No two have the same number of columns, which is how a row on a loose page is known. */
const TABLES = ["sessions", "entries", "requests", "ledger", "pull_requests"];
const POLL_MS = 20;

export const keptName = (path: string): string => `${path}.damaged-${Date.now()}`;

/** A damaged file has this name until its rows are safe, so that a kill or a full disk only puts the rescue off. */
const pendingName = (path: string): string => `${path}.rescuing`;

/** Holds the sessions' locks, and stays when they have gone. */
export const locksFolder = (path: string): string => join(dirname(path), "locks");

/** SQLite takes a file of no bytes for a new database. It is not one if sessions have been kept in it. */
export function wasEmptied(path: string): boolean {
  const stat = targetStatOf(path);
  if (stat?.size !== 0) return false;
  const isBeingMade = stat.mtimeMs === stat.birthtimeMs && Date.now() - stat.mtimeMs < BUSY_TIMEOUT_MS;
  return !isBeingMade && existsSync(locksFolder(path));
}

/** Moves a damaged database aside, unless another process has already put a new file in its place. */
export function setAside(path: string, inode: number | undefined): void {
  using _ = rescueLock(path);
  if (statOf(path)?.ino !== inode || existsSync(pendingName(path))) return;
  moveDatabase(path, pendingName(path));
}

/** Puts the readable rows of a database that was set aside in a new one. Returns where the old one is kept. */
export function rescue(path: string): string | undefined {
  const pending = pendingName(path);
  if (!existsSync(pending)) return undefined;
  using _ = rescueLock(path);
  if (!existsSync(pending)) return undefined;
  using fresh = openDatabase(path);
  fresh
    .transaction(() => {
      if (fresh.query("SELECT 1 FROM sessions").get()) return;
      copyRows(pending, fresh);
      for (const [key, entry] of spokenEntries(fresh, [0, Number.MAX_SAFE_INTEGER])) indexEntry(fresh, key, entry);
      adoptOrphans(fresh);
    })
    .immediate();
  const kept = keptName(path);
  moveDatabase(pending, kept);
  return kept;
}

function rescueLock(path: string): Disposable {
  for (; ; Bun.sleepSync(POLL_MS)) {
    const lock = tryLock(`${path}.lock`);
    if (lock) return lock;
  }
}

function moveDatabase(from: string, to: string): void {
  if (existsSync(`${from}-wal`)) renameSync(`${from}-wal`, `${to}-wal`);
  rmSync(`${from}-shm`, { force: true });
  renameSync(from, to);
}

/** SQLite reads each table as far as it can, as it alone knows the log. The pages supply the rest. */
function copyRows(path: string, to: Database): void {
  const unfinished = new Map<number, (row: Row) => void>();
  for (const table of TABLES) {
    const { length } = to.query(`SELECT * FROM ${table}`).columnNames;
    const statement = to.query(`INSERT OR IGNORE INTO ${table} VALUES (${Array(length).fill("?")})`);
    const insert = (row: Row): void => void statement.run(...row);
    if (!["ASC", "DESC"].some((order) => copyTable(path, `${table} ORDER BY key ${order}`, insert)))
      unfinished.set(length, insert);
  }
  if (unfinished.size > 0) for (const row of rowsOnPages(path)) unfinished.get(row.length)?.(row);
}

/** Whether it reached the end. */
function copyTable(path: string, source: string, insert: (row: Row) => void): boolean {
  try {
    using db = new Database(path, { readonly: true });
    using rows = db.prepare<object, []>(`SELECT * FROM ${source}`);
    for (const row of rows.iterate()) insert(Object.values(row));
    return true;
  } catch (error) {
    if (hasCode(error, "FULL", "IOERR_WRITE", "IOERR_SHM")) throw error;
    return false;
  }
}

/** Makes a session for entries whose own was lost, in the place that they name. */
function adoptOrphans(db: Database): void {
  const orphans = `SELECT key / ${KEYS_PER_SESSION} AS session, id, max(key) FROM entries
                   WHERE session NOT IN (SELECT key FROM sessions) GROUP BY session`;
  for (const [key, id, head] of db.query(orphans).values() as [number, string, number][]) {
    const cwd = /^Folder: (.+)$/m.exec(latest(db, key, "reminder", "environment", "$.text") ?? "")?.[1];
    const root = latest(db, key, "state", "checkpoint", "$.value.root") ?? cwd ?? "";
    const said = Array.from(spokenEntries(db, keyRange(key)), ([, entry]) => entry);
    const prompt = said.find((entry) => entry.kind === "user");
    db.query(
      `INSERT OR IGNORE INTO sessions (key, id, root, cwd, title, first_prompt, head, created, updated)
       VALUES (?1, ?2, ?3, ?4, 'Recovered session', ?5, ?6, ?7, ?8)`,
    ).run(
      key,
      id,
      root,
      cwd ?? root,
      prompt ? previewOf(typedText(prompt)) : "",
      head,
      said[0]?.time ?? 0,
      said.at(-1)?.time ?? 0,
    );
  }
}

/** A field of a session's latest entry of this kind and key. */
function latest(db: Database, session: number, kind: string, key: string, field: string): string | undefined {
  const query = `SELECT body ->> ? FROM entries
                 WHERE key BETWEEN ? AND ? AND kind = ? AND json_valid(body) AND body ->> 'key' = ? ORDER BY key DESC LIMIT 1`;
  return db.query(query).values(field, ...keyRange(session), kind, key)[0]?.[0] as string | undefined;
}
