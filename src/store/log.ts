import type { Database } from "bun:sqlite";
import { type Entry, type EntryBody, type Logged, typedText } from "../protocol/entry.ts";
import { Failure } from "../protocol/problem.ts";
import type { Status } from "../protocol/status.ts";
import {
  type BookedRequest,
  type ChargedRequest,
  NO_SPEND,
  type Spend,
  spendOf,
  type Usage,
} from "../protocol/usage.ts";
import type { Connection } from "./connection.ts";
import { checkSoundness } from "./database.ts";
import { insertEntry, keyRange, parseEntry, readUpheavals, type Upheaval } from "./entries.ts";
import { book } from "./ledger.ts";
import { readRequests, readSpend, recordRequest } from "./requests.ts";

export interface SessionInfo {
  id: string;
  root: string;
  cwd: string;
  title: string | null;
  firstPrompt: string | null;
  /** The session that this one was forked from, and how many of its entries were copied. */
  parentId: string | null;
  forkIndex: number | null;
}

/** What a list shows of a session without reading its log. */
export interface Digest {
  branch?: string | null;
  filesChanged?: number;
  lastPrompt?: string;
  lastAnswer?: string;
  time?: Status["time"];
}

/** The digest column, less one that is damaged. */
export const DIGEST = "iif(json_valid(digest), digest, NULL)";

const PREVIEW_CHARS = 300;

export function previewOf(text: string): string {
  return text.slice(0, PREVIEW_CHARS).toWellFormed();
}

interface Node {
  key: number;
  parent: number | null;
  id: string;
  kind: Entry["kind"];
}

/** One session's append-only tree of entries. Only the shape of the current branch is held in memory. */
export class Log {
  private branch: Node[] = [];
  private lastKey?: number;
  private key?: number;
  private lock?: Disposable;
  private damageReported = false;

  /** A new session has no row until its first write, so one that is never used leaves nothing behind. */
  constructor(
    private readonly connection: Connection,
    readonly info: SessionInfo,
    saved?: { key: number; head: number | null; lock?: Disposable },
  ) {
    if (!saved) return;
    this.key = saved.key;
    this.lock = saved.lock;
    const nodes = this.nodes(saved.head);
    this.lastKey = nodes.at(-1)?.key;
    this.branch = this.follow(nodes, saved.head);
  }

  /** The id of the branch's last entry. */
  get head(): string | null {
    return this.branch.at(-1)?.id ?? null;
  }

  /** Commits the entry before it returns. */
  append<Body extends EntryBody>(body: Body, id: string = crypto.randomUUID()): Logged<Body> {
    const entry = { ...body, id, time: Date.now() };
    this.extend([entry], body.kind === "user" && !body.automatic);
    return entry;
  }

  /** Commits entries that already have their ids and times, all or none. `isPrompt` books a new prompt. */
  extend(entries: readonly Entry[], isPrompt = false): void {
    if (this.key === undefined) this.lock ??= this.connection.claim(this.info.id);
    const { session, added, firstPrompt } = this.connection.write((db) => {
      // In the same commit, so that a fork or an import that is killed leaves no empty session under its id.
      const session = this.key ?? insertSession(db, this.info);
      const added: Node[] = [];
      let { firstPrompt } = this.info;
      let key = this.lastKey ?? keyRange(session)[0];
      let parent = this.branch.at(-1)?.key ?? null;
      for (const entry of entries) {
        insertEntry(db, ++key, parent, entry);
        added.push({ key, parent, id: entry.id, kind: entry.kind });
        parent = key;
        if (entry.kind === "user") firstPrompt ??= previewOf(typedText(entry));
      }
      if (isPrompt) book(db, session, "", 1, NO_SPEND);
      db.query("UPDATE sessions SET head = ?, updated = ?, first_prompt = ? WHERE key = ?").run(
        parent,
        Date.now(),
        firstPrompt,
        session,
      );
      return { session, added, firstPrompt };
    });
    this.key = session;
    for (const node of added) this.branch.push(node);
    this.lastKey = added.at(-1)?.key ?? this.lastKey;
    this.info.firstPrompt = firstPrompt;
  }

  /**
   * Continues from an earlier or abandoned entry (`null` is the very start), adding `bodies` there in the same commit.
   * What was left stays in the log.
   */
  moveHead(id: string | null, bodies: EntryBody[] = []): void {
    const nodes = this.nodes();
    const head = nodes.findLast((node) => node.id === id);
    if (id !== null && !head) throw new Failure("That point of the conversation is no longer in the log.");
    const before = this.branch;
    this.branch = this.follow(nodes, head?.key ?? null);
    try {
      this.extend(bodies.map((body) => ({ ...body, id: crypto.randomUUID(), time: Date.now() })));
    } catch (error) {
      this.branch = before;
      throw error;
    }
  }

  /** The id of the last entry before a prompt and the reminders that came with it. */
  before(promptId: string): string | null {
    const prompt = this.branch.findIndex((node) => node.id === promptId);
    return this.branch.findLast((node, index) => index < prompt && node.kind !== "reminder")?.id ?? null;
  }

  /** The branch's entries, oldest first, up to and including `last`. */
  entries(last: string | null = this.head): Entry[] {
    return this.read(this.branch.slice(0, this.branch.findIndex((node) => node.id === last) + 1));
  }

  /** The branch's entries that follow `id`; all of them if it is not on the branch. */
  after(id: string | null): Entry[] {
    return this.read(this.branch.slice(this.branch.findLastIndex((node) => node.id === id) + 1));
  }

  /** The entries that moving the head to `id` would bring back, oldest first. */
  abandoned(id: string | null): Entry[] {
    const nodes = this.nodes();
    const current = new Set(this.branch.map(({ key }) => key));
    const there = this.follow(nodes, nodes.findLast((node) => node.id === id)?.key ?? null);
    return this.read(there.filter(({ key }) => !current.has(key)));
  }

  /** The entries that the model's context derives from: the last compaction and the messages after it. */
  sinceCompaction(): Entry[] {
    const start = this.branch.findLastIndex((node) => node.kind === "compaction");
    return this.read(this.branch.slice(Math.max(start, 0)).filter((node) => node.kind !== "state"));
  }

  /** The end of the branch, up to about `maxChars` of stored text. */
  tail(maxChars: number): { entries: Entry[]; omitted: number } {
    const entries: Entry[] = [];
    let omitted = this.branch.length;
    for (let room = maxChars; room > 0 && omitted > 0; ) {
      const node = this.branch[--omitted] as Node;
      const body = this.connection.read((db) => bodyOf(db, node));
      room -= body?.length ?? 0;
      entries.push(...this.parse(body));
    }
    return { entries: entries.reverse(), omitted };
  }

  /** The branch's entries of these kinds, oldest first. */
  all<Kind extends Entry["kind"]>(...kinds: Kind[]): Extract<Entry, { kind: Kind }>[] {
    return this.read(this.branch.filter((node) => kinds.includes(node.kind as Kind))) as Extract<
      Entry,
      { kind: Kind }
    >[];
  }

  count(kind: Entry["kind"]): number {
    return this.branch.filter((node) => node.kind === kind).length;
  }

  rename(title: string): void {
    this.change({ title });
  }

  /** Files the session under another project. */
  move(place: { root: string; cwd: string }): void {
    this.change({ root: place.root, cwd: place.cwd });
  }

  /** Updates these fields of the digest. */
  describe(digest: Digest): void {
    const query = `UPDATE sessions SET digest = json_patch(coalesce(${DIGEST}, '{}'), ?) WHERE id = ?`;
    this.connection.write((db) => db.query(query).run(JSON.stringify(digest), this.info.id));
  }

  timeSpent(): Status["time"] {
    const query = `SELECT ${DIGEST} AS digest FROM sessions WHERE key = ?`;
    const { key } = this;
    const row =
      key === undefined
        ? null
        : this.connection.read((db) => db.query<{ digest: string | null }, [number]>(query).get(key));
    const { time = { durationMs: 0, modelMs: 0 } }: Digest = JSON.parse(row?.digest ?? "{}");
    return time;
  }

  linkPullRequest(url: string): void {
    const session = this.row();
    this.connection.write((db) =>
      db.query("INSERT OR IGNORE INTO pull_requests VALUES (NULL, ?, ?)").run(session, url),
    );
  }

  recordRequest(model: string, usage: Usage, source: Pick<BookedRequest, "agent" | "setup"> = {}): void {
    const session = this.row();
    this.connection.write((db) => {
      recordRequest(db, session, { model, usage, time: Date.now(), ...source });
      book(db, session, model, 0, spendOf(usage));
    });
  }

  /** Requests that were made elsewhere. They are booked to no day here. */
  adoptRequests(requests: readonly ChargedRequest[]): void {
    const session = this.row();
    this.connection.write((db) => {
      for (const { model, usage } of requests) recordRequest(db, session, { model, usage, time: 0 });
    });
  }

  upheavals(): Upheaval[] {
    return this.connection.read((db) => readUpheavals(db, this.key ?? 0));
  }

  requests(): ChargedRequest[] {
    return this.bookedRequests().map(({ model, usage }) => ({ model, usage }));
  }

  bookedRequests(): BookedRequest[] {
    const session = this.key;
    return session === undefined ? [] : this.connection.read((db) => readRequests(db, session));
  }

  spendByModel(): Record<string, Spend> {
    const session = this.key;
    return session === undefined ? {} : this.connection.read((db) => readSpend(db, session));
  }

  /** Lets another process write to this session. */
  release(): void {
    this.lock?.[Symbol.dispose]();
    this.lock = undefined;
  }

  private nodes(head?: number | null): Node[] {
    const range = keyRange(this.key ?? 0);
    const query = "SELECT key, parent, id, kind FROM entries WHERE key BETWEEN ? AND ?";
    return this.connection.read((db) => {
      const nodes = db.query<Node, [number, number]>(query).all(...range);
      // Keys are given out one after another.
      if (Math.max(head ?? 0, nodes.at(-1)?.key ?? 0) > range[0] + nodes.length) checkSoundness(db);
      return nodes;
    });
  }

  /** Parents have lower keys than their children. Where one was lost to damage, the next lower entry stands in. */
  private follow(nodes: Node[], head: number | null): Node[] {
    const branch: Node[] = [];
    let wanted = head;
    for (const node of nodes.toReversed()) {
      if (wanted === null || node.key > wanted) continue;
      if (node.key < wanted) this.reportDamage();
      branch.push(node);
      wanted = node.parent;
    }
    if (wanted !== null) this.reportDamage();
    return branch.reverse();
  }

  private read(nodes: Node[]): Entry[] {
    // One transaction takes the file's lock once, and not for each entry.
    return this.connection.read((db) => db.transaction(() => nodes.flatMap((node) => this.parse(bodyOf(db, node))))());
  }

  private parse(body: string | undefined): Entry[] {
    const entry = parseEntry(body);
    if (!entry) this.reportDamage();
    return entry ? [entry] : [];
  }

  private reportDamage(): void {
    if (!this.damageReported) this.connection.warn("Part of this session could not be read, and is left out.");
    this.damageReported = true;
  }

  private change(change: Partial<SessionInfo>): void {
    const { root, cwd, title, id } = Object.assign(this.info, change);
    if (this.key === undefined) return;
    this.connection.write((db) =>
      db.query("UPDATE sessions SET root = ?, cwd = ?, title = ? WHERE id = ?").run(root, cwd, title, id),
    );
  }

  private row(): number {
    if (this.key === undefined) this.extend([]);
    return this.key as number;
  }
}

function bodyOf(db: Database, { key }: Node): string | undefined {
  return db.query<{ body: string }, [number]>("SELECT body FROM entries WHERE key = ?").get(key)?.body;
}

function insertSession(db: Database, { id, root, cwd, title, parentId, forkIndex }: SessionInfo): number {
  const { lastInsertRowid } = db
    .query(
      `INSERT INTO sessions (id, root, cwd, title, parent_id, fork_index, created, updated)
       VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7)`,
    )
    .run(id, root, cwd, title, parentId, forkIndex, Date.now());
  return Number(lastInsertRowid);
}
