import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Runtime } from "../../agent/runtime.ts";
import { isOn } from "../../config/environment.ts";
import { namesIn } from "../../platform/disk.ts";
import { tryLock } from "../../platform/lock.ts";
import { chantoHome, projectKey } from "../../platform/paths.ts";
import type { PeerRecord } from "./peers.ts";

/** How long an edit counts as recent. */
export const RECENT_MS = 10 * 60_000;
const MAX_EDITS = 200;
/** Long enough for a first request to have left. */
const PUBLISH_DELAY_MS = 50;

export const presence = (runtime: Runtime): Presence => new Presence(runtime);

/** This session's record among those of its project. It counts for as long as the lock beside it is held. */
export class Presence {
  /** For each file, the time of the peer's edit that has stopped an edit here. */
  readonly warned = new Map<string, number>();
  private readonly name = crypto.randomUUID();
  private readonly edits = new Map<string, number>();
  private prompt = "";
  private held?: { path: string; lock: Disposable };
  private timer?: Timer;
  private off: boolean;

  constructor(private readonly runtime: Runtime) {
    this.off = !!runtime.config.launch.ephemeral || isOn("CHANTO_NO_PRESENCE");
  }

  get enabled(): boolean {
    return !this.off;
  }

  /** The paths, less their extension, of other sessions' records. Some may have been left by a crash. */
  others(): string[] {
    if (this.off) return [];
    const { folder } = this;
    return namesIn(folder)
      .filter((name) => name.endsWith(".json") && !name.startsWith(this.name))
      .map((name) => join(folder, name.slice(0, -".json".length)));
  }

  publishSoon(prompt: string = this.prompt): void {
    this.prompt = prompt;
    if (!this.off) this.timer ??= setTimeout(() => this.publish(), PUBLISH_DELAY_MS).unref();
  }

  edited(paths: string[]): void {
    for (const path of paths) {
      this.edits.delete(path);
      this.edits.set(path, Date.now());
    }
    for (const [path, time] of this.edits)
      if (this.edits.size > MAX_EDITS || Date.now() - time > RECENT_MS) this.edits.delete(path);
    this.publish();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.off = true;
    clearTimeout(this.timer);
    this.withdraw();
  }

  private get folder(): string {
    return join(chantoHome(), "presence", projectKey(this.runtime.config.root));
  }

  private publish(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.off) return;
    const path = join(this.folder, this.name);
    const record: PeerRecord = {
      sessionId: this.runtime.status.sessionId,
      pid: process.pid,
      activeAt: Date.now(),
      prompt: this.prompt,
      edits: [...this.edits],
    };
    try {
      if (this.held?.path !== path) {
        this.withdraw();
        const lock = tryLock(`${path}.lock`);
        if (!lock) return;
        this.held = { path, lock };
      }
      writeFileSync(`${path}.new`, JSON.stringify(record), { mode: 0o600 });
      renameSync(`${path}.new`, `${path}.json`);
    } catch {
      // A home that cannot be written to costs the record, not the session.
    }
  }

  private withdraw(): void {
    using _ = this.held?.lock;
    if (this.held) rmSync(`${this.held.path}.json`, { force: true });
    this.held = undefined;
  }
}
