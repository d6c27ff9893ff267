import { readdir } from "node:fs/promises";
import type { Runtime } from "../../agent/runtime.ts";
import { resolvePath } from "../../platform/paths.ts";
import { listFiles } from "../../workspace/files/list.ts";
import { PathIndex } from "./path-index.ts";

const MOST_RESULTS = 50;
const MOST_FILES = 100_000;
/** After a pause this long, the next `@` lists the files again. */
const FRESH_MS = 5000;
/** How long a key waits for the new list before the old one answers. */
const RELIST_WAIT_MS = 60;

export function pathCompleter(runtime: Runtime): PathCompleter {
  return new PathCompleter(runtime);
}

/** A folder's own entries, folders ending in "/", dotfiles last. */
export async function folderEntries(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const names = entries
    .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
    .filter((name) => name !== ".git/")
    .sort();
  return [...names.filter((name) => !name.startsWith(".")), ...names.filter((name) => name.startsWith("."))];
}

class PathCompleter {
  /** Paths attached in this session. */
  readonly recent = new Set<string>();
  private listing?: { cwd: string; index: Promise<PathIndex> };
  private ready?: PathIndex;
  private usedAt = 0;
  private toolCalls = 0;
  private readonly closing = new AbortController();

  constructor(private readonly runtime: Runtime) {}

  async complete(query: string): Promise<string[]> {
    if (/^(~|\.{0,2})\//.test(query)) return this.browse(query);
    const relisted = this.relist();
    if (query === "") return [...new Set([...[...this.recent].reverse(), ...(await this.browse(""))])];
    const inside = query.endsWith("/") ? await this.browse(query) : [];
    if (inside.length > 0) return inside;
    if (relisted && this.ready) await Promise.race([this.listing?.index, Bun.sleep(RELIST_WAIT_MS)]);
    const found = (this.ready ?? (await this.listing?.index))?.search(query, MOST_RESULTS, this.recent) ?? [];
    // The index has no ignored files, but one that is spelled out can still be attached.
    return found.length > 0 ? found : this.browse(query);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.closing.abort();
  }

  /** Starts to list the files if they may have changed. */
  private relist(): boolean {
    const { cwd, toolCalls } = this.runtime.status;
    const stale = this.listing?.cwd !== cwd || toolCalls !== this.toolCalls || Date.now() - this.usedAt > FRESH_MS;
    Object.assign(this, { usedAt: Date.now(), toolCalls });
    if (!stale) return false;
    if (this.listing?.cwd !== cwd) this.ready = undefined;
    const files = listFiles(cwd, { limit: MOST_FILES, signal: this.closing.signal }).catch(() => ({ files: [] }));
    const index = files.then(({ files }) => PathIndex.of(files));
    this.listing = { cwd, index };
    void index.then((built) => {
      if (this.listing?.index === index) this.ready = built;
    });
    return true;
  }

  private async browse(query: string): Promise<string[]> {
    const folder = query.slice(0, query.lastIndexOf("/") + 1);
    const start = query.slice(folder.length).toLowerCase();
    const names = await folderEntries(resolvePath(this.runtime.config.cwd, folder));
    return names
      .filter((name) => name.toLowerCase().startsWith(start))
      .slice(0, MOST_RESULTS)
      .map((name) => folder + name);
  }
}
