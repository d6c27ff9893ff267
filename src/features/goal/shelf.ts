import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../config/write.ts";
import { namesIn, textIn } from "../../platform/disk.ts";
import { commonGitFolder } from "../../platform/git.ts";
import { tryLock, waitForLock } from "../../platform/lock.ts";
import { chantoHome } from "../../platform/paths.ts";
import { jsonIn } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";

/** Long work that outlives the process that began it. */
export interface Shelved {
  id: string;
  /** The checkout that it works in, and what that has in common with the project's other worktrees. */
  root: string;
  project: string;
  created: number;
}

const ID = /^[\da-f]{8}$/;
const POLL_MS = 200;
/** Outlasts a look by another process, which takes the lock for a moment. */
const LOCK_PATIENCE_MS = 300;
const ORDER_PATIENCE_MS = 30_000;

function projectOf(root: string): string {
  return commonGitFolder(root) ?? root;
}

/** The goals or the teams in Chanto's home, a folder each. Only the holder of one's lock writes its record. */
export class Shelf<Item extends Shelved> {
  constructor(private readonly noun: "goal" | "team") {}

  place(root: string): Shelved {
    return { id: crypto.randomUUID().slice(0, 8), root, project: projectOf(root), created: Date.now() };
  }

  path(id: string, ...names: string[]): string {
    return join(chantoHome(), `${this.noun}s`, id, ...names);
  }

  save(item: Item): void {
    replaceFile(this.path(item.id, `${this.noun}.json`), `${JSON.stringify(item, null, 2)}\n`);
  }

  /** The project's, newest first. */
  list(root: string): Item[] {
    const project = projectOf(root);
    const items = this.ids().flatMap((id) => this.read(id) ?? []);
    return items.filter((item) => item.project === project).sort((a, b) => b.created - a.created);
  }

  /** By the start of its id. Without one, the newest here that `fits`, or else the newest. */
  find(root: string, wanted?: string, fits: (item: Item) => boolean = () => true): Item {
    const fix = `chanto ${this.noun} list shows this project's.`;
    if (!wanted) {
      const all = this.list(root);
      const item = all.find((one) => one.root === root && fits(one)) ?? all[0];
      if (!item) throw new Failure(`This project has no ${this.noun}.`);
      return item;
    }
    const [id, ...more] = this.ids().filter((one) => one.startsWith(wanted));
    if (!id) throw new Failure(`There is no ${this.noun} "${wanted}".`, { fix });
    if (more.length > 0) throw new Failure(`"${wanted}" could be any of: ${[id, ...more].join(", ")}.`);
    const item = this.read(id);
    if (!item) throw new Failure(`The record ${this.path(id, `${this.noun}.json`)} cannot be read.`, { fix });
    return item;
  }

  isHeld({ id }: Item): boolean {
    using lock = tryLock(this.path(id, "lock"));
    return lock === undefined;
  }

  /** Makes this process the one that works on it. `obey` hears what `order` is given, here or in another process. */
  async hold(id: string, obey?: (order: string) => void): Promise<Disposable> {
    const lock = await waitForLock(this.path(id, "lock"), AbortSignal.timeout(LOCK_PATIENCE_MS)).catch(() => {
      throw new Failure(`The ${this.noun} ${id} is at work in another session.`);
    });
    const file = this.path(id, "order");
    rmSync(file, { force: true });
    const timer = setInterval(() => {
      const order = textIn(file);
      if (order) obey?.(order);
    }, POLL_MS);
    return {
      [Symbol.dispose](): void {
        clearInterval(timer);
        rmSync(file, { force: true });
        lock[Symbol.dispose]();
      },
    };
  }

  /** Resolves once whoever was working on it has let go. */
  async order(item: Item, order: string): Promise<void> {
    if (!this.isHeld(item)) return;
    writeFileSync(this.path(item.id, "order"), order);
    using _ = await waitForLock(this.path(item.id, "lock"), AbortSignal.timeout(ORDER_PATIENCE_MS)).catch(() => {
      throw new Failure(`The ${this.noun} ${item.id} was told to ${order}, and has yet to do so.`);
    });
  }

  private ids(): string[] {
    return namesIn(join(chantoHome(), `${this.noun}s`)).filter((name) => ID.test(name));
  }

  private read(id: string): Item | undefined {
    const item = jsonIn(textIn(this.path(id, `${this.noun}.json`))) as Item | null | undefined;
    return item?.id === id ? item : undefined;
  }
}
