import { Failure } from "../protocol/problem.ts";
import type { Connection } from "./connection.ts";
import { deleteEntries, KEYS_PER_SESSION, keyRange } from "./entries.ts";
import { DIGEST, type SessionInfo } from "./log.ts";

export interface SavedSession extends SessionInfo {
  key: number;
  head: number | null;
  archived: 0 | 1;
  created: number;
  updated: number;
  /** A `Digest` as JSON. */
  digest: string | null;
}

/** What a list needs to know of a session. */
export type Listed = Omit<SavedSession, "key" | "head" | "created" | "forkIndex">;

export interface Listing {
  /** Every project's sessions when absent. */
  root?: string;
  /** Only those that work in this very folder. */
  cwd?: string;
  archived?: boolean;
  /** Each word must be in the id, the title, or what the user or the model said. */
  search?: string;
  limit?: number;
}

const COLUMNS = `key, head, id, root, cwd, title, first_prompt AS firstPrompt, parent_id AS parentId,
                 fork_index AS forkIndex, archived, created, updated, ${DIGEST} AS digest`;
const HEADING = "id || ' ' || coalesce(title, '') || ' ' || first_prompt";
/** The index is made of trigrams. */
const SHORTEST_INDEXED_WORD = 3;

/** SQLite refuses a much longer pattern. */
const LONGEST_PATTERN = 2000;

/** A GLOB pattern for this text. SQLite's own ways to ignore case know only ASCII. */
function inAnyCase(text: string): string {
  return text.slice(0, LONGEST_PATTERN).replace(/[\p{Cased}*?[]/gu, (letter) => {
    const forms = [letter, letter.toLowerCase(), letter.toUpperCase()].filter((form) => [...form].length === 1);
    return `[${[...new Set(forms)].join("")}]`;
  });
}

/** Lists, finds and manages saved sessions. */
export class Catalog {
  constructor(private readonly connection: Connection) {}

  /** Newest first. */
  list({ root, cwd, archived = false, search = "", limit = -1 }: Listing): SavedSession[] {
    const conditions = ["first_prompt IS NOT NULL"];
    const values: string[] = [];
    if (!archived) conditions.push("NOT archived");
    for (const [column, folder] of Object.entries({ root, cwd })) {
      if (folder === undefined) continue;
      conditions.push(`${column} = ?`);
      values.push(folder);
    }
    for (const word of search.split(/[\s\0]+/).filter(Boolean)) {
      // A pattern takes several times as long.
      const isAscii = /^\p{ASCII}*$/u.test(word);
      const inHeading = isAscii ? `instr(lower(${HEADING}), lower(?))` : `${HEADING} GLOB ?`;
      const inText = `key IN (SELECT rowid / ${KEYS_PER_SESSION} FROM spoken WHERE spoken MATCH ?)`;
      const indexed = [...word].length >= SHORTEST_INDEXED_WORD;
      conditions.push(indexed ? `(${inHeading} OR ${inText})` : inHeading);
      values.push(isAscii ? word : `*${inAnyCase(word)}*`, ...(indexed ? [`"${word.replaceAll('"', '""')}"`] : []));
    }
    return this.select(conditions.join(" AND "), values, limit);
  }

  get(id: string): SavedSession | undefined {
    return this.select("id = ?", [id], 1)[0];
  }

  has(id: string): boolean {
    return this.connection.read((db) => db.query("SELECT 1 FROM sessions WHERE id = ?").get(id)) !== null;
  }

  /** By id, by title (the newest, this project's first), or by a prefix of the id, which two may share. */
  matching(wanted: string, root: string): SavedSession[] {
    const identified = this.get(wanted);
    if (identified) return [identified];
    const titled = this.select("title = ? OR title GLOB ?", [wanted, inAnyCase(wanted)]);
    const exact = titled.find((session) => session.root === root) ?? titled[0];
    return exact ? [exact] : this.select("instr(id, lower(?)) = 1", [wanted], 2);
  }

  /** The one session that matches. Throws otherwise. */
  find(wanted: string, root: string): SavedSession {
    return onlyMatch(this.matching(wanted, root), wanted);
  }

  /** Whether any of the session's prompts can still be read. */
  isReadable({ key }: SavedSession): boolean {
    const query = "SELECT 1 FROM entries WHERE key BETWEEN ? AND ? AND kind = 'user' AND json_valid(body) LIMIT 1";
    return this.connection.read((db) => db.query(query).get(...keyRange(key))) !== null;
  }

  setTitle(id: string, title: string): void {
    this.connection.write((db) => db.query("UPDATE sessions SET title = ? WHERE id = ?").run(title, id));
  }

  setArchived(id: string, archived: boolean): void {
    this.connection.write((db) => db.query("UPDATE sessions SET archived = ? WHERE id = ?").run(archived, id));
  }

  /** The sessions linked to a pull request, given by its URL or its number. Newest first. */
  forPullRequest(wanted: string): SavedSession[] {
    const linked = /^\d+$/.test(wanted) ? "url LIKE '%/' || ?" : "url = ?";
    return this.select(`key IN (SELECT session FROM pull_requests WHERE ${linked})`, [wanted]);
  }

  delete({ id, key }: SavedSession): void {
    using lock = this.connection.claim(id);
    if (!lock) throw new Failure("That session is open.", { fix: "Leave it, then delete it." });
    this.connection.write((db) => {
      db.run("PRAGMA secure_delete = ON");
      deleteEntries(db, key);
      for (const table of ["requests", "pull_requests"]) db.query(`DELETE FROM ${table} WHERE session = ?`).run(key);
      db.query("DELETE FROM sessions WHERE key = ?").run(key);
    });
  }

  private select(condition: string, values: string[], limit = -1): SavedSession[] {
    const query = `SELECT ${COLUMNS} FROM sessions WHERE ${condition} ORDER BY updated DESC, key DESC LIMIT ${limit}`;
    return this.connection.read((db) => db.query<SavedSession, string[]>(query).all(...values));
  }
}

export function onlyMatch<Session>([match, other]: Session[], wanted: string): Session {
  if (!match) throw new Failure(`No session matches "${wanted}".`, { fix: "`chanto sessions` lists them." });
  if (other) throw new Failure(`More than one session's id starts with "${wanted}".`, { fix: "Give more of the id." });
  return match;
}
