import type { Database } from "bun:sqlite";
import { textOf } from "../protocol/content.ts";
import type { Entry, EntryBody, Logged } from "../protocol/entry.ts";
import type { Spend, Usage } from "../protocol/usage.ts";

export interface SessionInfo {
  id: string;
  root: string;
  cwd: string;
  title: string | null;
  firstPrompt: string | null;
}

interface Node {
  key: number;
  parent: number | null;
  id: string;
  kind: Entry["kind"];
}

const FIRST_PROMPT_CHARS = 500;

/** One session's append-only tree of entries. Only the shape of the current branch is held in memory. */
export class Log {
  private branch: Node[] = [];

  /** `key` is absent until the first write, so an unused session leaves nothing behind. */
  constructor(
    private readonly db: Database,
    readonly info: SessionInfo,
    private key?: number,
    head: number | null = null,
  ) {
    if (key === undefined) return;
    const rows = db.query<Node, [number]>("SELECT key, parent, id, kind FROM entries WHERE session = ?").all(key);
    const nodes = new Map<number | null, Node>(rows.map((node) => [node.key, node]));
    for (let node = nodes.get(head); node; node = nodes.get(node.parent)) this.branch.push(node);
    this.branch.reverse();
  }

  /** Commits the entry before it returns. */
  append<Body extends EntryBody>(body: Body, id: string = crypto.randomUUID()): Logged<Body> {
    const entry = { ...body, id, time: Date.now() };
    const parent = this.branch.at(-1)?.key ?? null;
    if (body.kind === "user")
      this.info.firstPrompt ??= (body.shown ?? textOf(body.content)).slice(0, FIRST_PROMPT_CHARS);
    const write = this.db.transaction(() => {
      const session = this.row();
      const key = Number(
        this.db
          .query("INSERT INTO entries (session, parent, id, kind, body) VALUES (?, ?, ?, ?, ?)")
          .run(session, parent, id, body.kind, JSON.stringify(entry)).lastInsertRowid,
      );
      this.db
        .query("UPDATE sessions SET head = ?, updated = ?, first_prompt = ? WHERE key = ?")
        .run(key, entry.time, this.info.firstPrompt, session);
      return key;
    });
    this.branch.push({ key: write.immediate(), parent, id, kind: body.kind });
    return entry;
  }

  /** The entries that the model's context derives from: the last compaction and all after it. */
  sinceCompaction(): Entry[] {
    const start = this.branch.findLastIndex((node) => node.kind === "compaction");
    return this.branch.slice(Math.max(start, 0)).map((node) => JSON.parse(this.body(node)));
  }

  /** The end of the branch, up to about `maxChars` of stored text. */
  tail(maxChars: number): { entries: Entry[]; omitted: number } {
    const entries: Entry[] = [];
    let room = maxChars;
    for (const node of this.branch.toReversed()) {
      if (room <= 0) break;
      const body = this.body(node);
      room -= body.length;
      entries.push(JSON.parse(body));
    }
    return { entries: entries.reverse(), omitted: this.branch.length - entries.length };
  }

  /** The branch's entries of one kind, oldest first. */
  all<Kind extends Entry["kind"]>(kind: Kind): Extract<Entry, { kind: Kind }>[] {
    return this.branch.filter((node) => node.kind === kind).map((node) => JSON.parse(this.body(node)));
  }

  count(kind: Entry["kind"]): number {
    return this.branch.filter((node) => node.kind === kind).length;
  }

  recordRequest(model: string, usage: Usage): void {
    this.db
      .query("INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
      .run(
        this.row(),
        Date.now(),
        model,
        usage.input,
        usage.output,
        usage.cacheRead,
        usage.cacheWrite,
        usage.costUsd ?? null,
      );
  }

  spendByModel(): Record<string, Spend> {
    if (this.key === undefined) return {};
    const rows = this.db
      .query<Omit<Spend, "priceUnknown"> & { model: string; priced: number }, [number]>(
        `SELECT model, count(*) AS requests, sum(input) AS input, sum(output) AS output, sum(cache_read) AS cacheRead,
                sum(cache_write) AS cacheWrite, total(cost_usd) AS costUsd, count(cost_usd) AS priced
         FROM requests WHERE session = ? GROUP BY model`,
      )
      .all(this.key);
    return Object.fromEntries(
      rows.map(({ model, priced, ...spend }) => [model, { ...spend, priceUnknown: priced < spend.requests }]),
    );
  }

  /** Lets another process write to this session. */
  release(): void {
    this.branch = [];
  }

  private body(node: Node): string {
    return (
      this.db.query<{ body: string }, [number]>("SELECT body FROM entries WHERE key = ?").get(node.key)?.body ?? ""
    );
  }

  private row(): number {
    const { id, root, cwd, title } = this.info;
    this.key ??= Number(
      this.db
        .query("INSERT INTO sessions (id, root, cwd, title, created, updated) VALUES (?1, ?2, ?3, ?4, ?5, ?5)")
        .run(id, root, cwd, title, Date.now()).lastInsertRowid,
    );
    return this.key;
  }
}
