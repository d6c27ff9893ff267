import type { Database } from "bun:sqlite";
import { copyFileSync, existsSync, statSync, truncateSync } from "node:fs";
import { keptName } from "./damage.ts";
import { PAGE_BYTES, Pieces } from "./pages.ts";

const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const FRAME_BYTES = FRAME_HEADER_BYTES + PAGE_BYTES;
/** A log starts with one of these. */
const MAGIC = [0x377f0682, 0x377f0683];

const sizeOf = (wal: string): number => statSync(wal, { throwIfNoEntry: false })?.size ?? 0;
/** The bytes after the last whole frame. */
const excess = (size: number): number => (size < HEADER_BYTES ? size : (size - HEADER_BYTES) % FRAME_BYTES);
const pragma = (db: Database, name: string): number[] => db.query(`PRAGMA ${name}`).values()[0] as number[];

/** SQLite drops its log from the first bad frame on, without a word. Keeps a copy of such a log, and returns its path. */
export function keepTornLog(db: Database): string | undefined {
  const wal = `${db.filename}-wal`;
  if (sizeOf(wal) === 0) return undefined;
  const [version] = pragma(db, "data_version");
  const [, soundFrames = 0] = pragma(db, "wal_checkpoint(NOOP)");
  if (!isTorn(wal, soundFrames)) return undefined;
  const kept = keptName(wal);
  // What looked like damage may have been another process's commit. Under the write lock, that is over.
  db.transaction(() => {
    if (pragma(db, "data_version")[0] === version && isTorn(wal, soundFrames)) copyFileSync(wal, kept);
  }).immediate();
  if (!existsSync(kept)) return undefined;
  db.run("PRAGMA wal_checkpoint(TRUNCATE)");
  return kept;
}

/** SQLite deletes the log of an empty database, though it is all that is left. Keeps a copy, and returns its path. */
export function keepOrphanedLog(path: string): string | undefined {
  const wal = `${path}-wal`;
  if (sizeOf(wal) === 0) return undefined;
  const kept = keptName(wal);
  copyFileSync(wal, kept);
  return kept;
}

/** A kill can leave a frame's header without its page, and so one commit unsound. That one was never finished. */
function isTorn(wal: string, soundFrames: number): boolean {
  using file = new Pieces(wal);
  if (file.size === 0) return false;
  const header = file.read(0, HEADER_BYTES);
  if (!MAGIC.includes(header.readUInt32BE()) || ![0, FRAME_HEADER_BYTES].includes(excess(file.size))) return true;
  let lostCommits = 0;
  for (let at = HEADER_BYTES + Math.max(soundFrames, 0) * FRAME_BYTES; at < file.size; at += FRAME_BYTES) {
    const frame = file.read(at, FRAME_HEADER_BYTES);
    // Frames with another salt are left from before the log last started over.
    if (frame.readUInt32BE(4) > 0 && frame.subarray(8, 16).equals(header.subarray(16, 24))) lostCommits++;
  }
  return lostCommits > 1;
}

/** Removes the part of a frame that a full disk left, which would look like damage later. */
export function trimLog(db: Database): void {
  const wal = `${db.filename}-wal`;
  db.transaction(() => {
    const size = sizeOf(wal);
    if (excess(size) > 0) truncateSync(wal, size - excess(size));
  }).immediate();
}
