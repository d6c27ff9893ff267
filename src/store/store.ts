import { join } from "node:path";
import { chantoHome } from "../platform/paths.ts";
import { type Entry, SETTING_STATE } from "../protocol/entry.ts";
import { Failure } from "../protocol/problem.ts";
import { Catalog, type SavedSession } from "./catalog.ts";
import { Connection } from "./connection.ts";
import { IN_MEMORY } from "./database.ts";
import { Ledger } from "./ledger.ts";
import { Log, type SessionInfo } from "./log.ts";

type NewSession = Pick<SessionInfo, "root" | "cwd"> & Partial<SessionInfo>;

export function databasePath(): string {
  return join(chantoHome(), "sessions.db");
}

/** Every session of one user. */
export class Store {
  readonly catalog: Catalog;
  readonly ledger: Ledger;
  private readonly saved: Connection;
  /** Where new entries go. */
  private readonly writable: Connection;
  private readonly unheard: string[] = [];
  private listener?: (warning: string) => void;

  /** An ephemeral store can read saved sessions, but keeps whatever is added in memory. */
  constructor(readonly ephemeral: boolean) {
    this.saved = new Connection(databasePath(), (warning) => this.warn(warning));
    this.writable = ephemeral ? new Connection(IN_MEMORY, (warning) => this.warn(warning)) : this.saved;
    this.catalog = new Catalog(this.saved);
    this.ledger = new Ledger(this.saved);
  }

  /** The listener also gets the warnings that came before it. */
  onWarning(listener: (warning: string) => void): void {
    this.listener = listener;
    for (const warning of this.unheard.splice(0)) listener(warning);
  }

  warn(warning: string): void {
    if (this.listener) this.listener(warning);
    else this.unheard.push(warning);
  }

  create({ id, root, cwd, title = null, parentId = null, forkIndex = null }: NewSession): Log {
    if (id !== undefined && !this.ephemeral && this.catalog.get(id)) {
      throw new Failure(`The session id ${id} is already in use.`, { fix: "Resume it with -r, or choose another id." });
    }
    return new Log(this.writable, {
      id: id ?? crypto.randomUUID(),
      root,
      cwd,
      title,
      firstPrompt: null,
      parentId,
      forkIndex,
    });
  }

  /** A session's log, only to be read. */
  view(session: SavedSession): Log {
    return this.logOf(session);
  }

  /** Opens a session for writing. It has one writer, so a second gets a fork. */
  resume(session: SavedSession): Log {
    if (this.ephemeral) return this.fork(this.view(session));
    const lock = this.saved.claim(session.id);
    if (!lock) {
      const fork = this.fork(this.view(session));
      this.warn(`That session is open in another Chanto, so this one continues in a fork of it: ${fork.info.id}.`);
      return fork;
    }
    if (session.archived) this.catalog.setArchived(session.id, false);
    // Its last writer may have added to it before letting go.
    return this.logOf(this.catalog.get(session.id) ?? session, lock);
  }

  /** An independent copy of a log's branch, or of the part before the prompt with the id `before`. */
  fork(source: Log, { before, id, title }: { before?: string; id?: string; title?: string } = {}): Log {
    const entries = source.entries(before === undefined ? source.head : source.before(before));
    const { root, cwd, id: parentId } = source.info;
    const fork = this.create({ id, root, cwd, title, parentId, forkIndex: entries.length });
    fork.extend([...entries, ...laterSettings(source, entries)]);
    return fork;
  }

  /** Deletes a log that this store made, once nobody has it open. */
  discard(log: Log): void {
    const catalog = new Catalog(this.writable);
    const session = catalog.get(log.info.id);
    if (session) catalog.delete(session);
  }

  close(): void {
    this.saved.close();
    this.writable.close();
  }

  private logOf(session: SavedSession, lock?: Disposable): Log {
    const { id, root, cwd, title, firstPrompt, parentId, forkIndex, key, head } = session;
    return new Log(this.saved, { id, root, cwd, title, firstPrompt, parentId, forkIndex }, { key, head, lock });
  }
}

/** What the user chose after `kept`, the start of the log's branch. */
function laterSettings(log: Log, kept: Entry[]): Entry[] {
  if (kept.at(-1)?.id === log.head) return [];
  const states = log.all("state");
  return Object.values(SETTING_STATE)
    .flatMap((key) => states.findLast((state) => state.key === key) ?? [])
    .filter(({ id }) => !kept.some((entry) => entry.id === id));
}
