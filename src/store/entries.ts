import type { Database } from "bun:sqlite";
import { textOf } from "../protocol/content.ts";
import { type Entry, shownText } from "../protocol/entry.ts";

/** An entry's key is its session's key times this, plus its number, so a session's rows lie together. */
export const KEYS_PER_SESSION = 2 ** 24;

export function keyRange(session: number): [first: number, last: number] {
  return [session * KEYS_PER_SESSION, (session + 1) * KEYS_PER_SESSION - 1];
}

/** What search finds an entry by. Deleting from the index needs the same text again, so this may never change. */
function spokenText(entry: Entry): string {
  if (entry.kind === "user") return shownText(entry);
  return entry.kind === "assistant" ? textOf(entry.content) : "";
}

/** The fields without which an entry cannot be used. SQLite has no checksums, so a flipped bit may leave valid JSON. */
const ESSENTIALS: { [Kind in Entry["kind"]]: (keyof Extract<Entry, { kind: Kind }>)[] } = {
  user: ["content"],
  reminder: ["text"],
  assistant: ["content"],
  result: ["content", "callId"],
  changes: ["files"],
  compaction: ["messages"],
  "context-edit": ["blank", "drop"],
  state: ["key"],
};

export function parseEntry(body: string | undefined): Entry | undefined {
  try {
    const entry: Entry = JSON.parse(body ?? "");
    return ESSENTIALS[entry.kind].every((field) => field in entry) ? entry : undefined;
  } catch {
    return undefined;
  }
}

export function insertEntry(db: Database, key: number, parent: number | null, entry: Entry): void {
  db.query("INSERT INTO entries VALUES (?, ?, ?, ?, ?)").run(key, parent, entry.id, entry.kind, JSON.stringify(entry));
  indexEntry(db, key, entry);
}

export function indexEntry(db: Database, key: number, entry: Entry): void {
  const text = spokenText(entry);
  if (text) db.query("INSERT INTO spoken (rowid, text) VALUES (?, ?)").run(key, text);
}

/** The readable prompts and replies between two keys. */
export function* spokenEntries(db: Database, [first, last]: [number, number]): Generator<[number, Entry]> {
  const rows = db.query<{ key: number; body: string }, [number, number]>(
    "SELECT key, body FROM entries WHERE key BETWEEN ? AND ? AND kind IN ('user', 'assistant')",
  );
  for (const { key, body } of rows.iterate(first, last)) {
    const entry = parseEntry(body);
    if (entry) yield [key, entry];
  }
}

/** A moment at which earlier messages left the model's context. */
export interface Upheaval {
  kind: "compaction" | "context-edit" | "rewind";
  time: number;
}

/** On every branch, oldest first. An entry that does not follow the one before it marks a rewind. */
export function readUpheavals(db: Database, session: number): Upheaval[] {
  return db
    .query<Upheaval, [number, number]>(
      `SELECT iif(kind IN ('compaction', 'context-edit'), kind, 'rewind') AS kind, body ->> 'time' AS time FROM entries
       WHERE key BETWEEN ?1 AND ?2 AND (kind IN ('compaction', 'context-edit') OR coalesce(parent, ?1) != key - 1)
         AND json_valid(body)`,
    )
    .all(...keyRange(session));
}

export function deleteEntries(db: Database, session: number): void {
  for (const [key, entry] of spokenEntries(db, keyRange(session))) {
    const text = spokenText(entry);
    if (text) db.query("INSERT INTO spoken (spoken, rowid, text) VALUES ('delete', ?, ?)").run(key, text);
  }
  db.query("DELETE FROM entries WHERE key BETWEEN ? AND ?").run(...keyRange(session));
}
