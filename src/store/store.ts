import type { Database } from "bun:sqlite";
import { openDatabase, openSavedSessions } from "./database.ts";
import { Log, type SessionInfo } from "./log.ts";

type Row = SessionInfo & { key: number; head: number | null };

const SESSIONS = "SELECT key, head, id, root, cwd, title, first_prompt AS firstPrompt FROM sessions";

/** Every session of one user. */
export class Store {
  private readonly db: Database;

  /** An ephemeral store writes nothing to disk. */
  constructor(readonly ephemeral: boolean) {
    this.db = ephemeral ? openDatabase(":memory:") : openSavedSessions();
  }

  create(place: { root: string; cwd: string; id?: string; title?: string }): Log {
    const { root, cwd, id = crypto.randomUUID(), title = null } = place;
    return new Log(this.db, { id, root, cwd, title, firstPrompt: null });
  }

  latest(root: string): Log | undefined {
    const query = `${SESSIONS} WHERE root = ? AND first_prompt IS NOT NULL ORDER BY updated DESC LIMIT 1`;
    return this.logOf(this.db.query<Row, [string]>(query).get(root));
  }

  find(idPrefix: string): Log | undefined {
    return this.logOf(this.db.query<Row, [string]>(`${SESSIONS} WHERE instr(id, ?) = 1`).get(idPrefix));
  }

  close(): void {
    this.db.close();
  }

  private logOf(row: Row | null): Log | undefined {
    if (!row) return undefined;
    const { key, head, ...info } = row;
    return new Log(this.db, info, key, head);
  }
}
