import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../../platform/clock.ts";
import { statOf } from "../../platform/disk.ts";
import { waitForLock } from "../../platform/lock.ts";
import { Failure } from "../../protocol/problem.ts";
import { borrowObjects, isBorrowing, ownObjects } from "./borrow.ts";
import { type Glance, glance } from "./glance.ts";
import { type Extras, type Limits, OverBudget, type Recent, scan } from "./scan.ts";
import { nulSeparated, type ShadowGit } from "./shadow-git.ts";

/** What the last scan, by any session, left behind. */
interface Ledger {
  snapshot?: string;
  /** The index file as it was then. Any other means that a scan was cut short. */
  index?: string;
  extras: Extras;
  recent: Recent;
}

const FIRST_SNAPSHOT_PATIENCE = 15;
/** Streams every file into one pack, which beats loose objects but slows borrowing. */
const INTO_ONE_PACK = ["-c", "core.bigFileThreshold=1", "-c", "core.compression=1"];
/** A change then rewrites a small file, and not the index of the whole project. */
const SPLIT_INDEX = ["-c", "core.splitIndex=true", "-c", "splitIndex.sharedIndexExpire=now"];
const FILES_WORTH_A_PACK = 200;
/** Git compares each file that it streams with all before it in the pack. */
const FILES_PER_PACK = 15_000;
/** How long other sessions are spared the wait for a first snapshot that ran out of time. */
const GIVE_UP_MS = DAY_MS;

/** Takes snapshots of one project. A snapshot is a commit whose message holds its `Extras`. */
export class Snapshots {
  private readonly kept = new Set<string>();
  /** How a small project looked just before its latest snapshot, and for whom that was taken. */
  private latest?: Glance & { snapshot: string; asked: string };
  private owning?: Promise<void>;

  constructor(private readonly git: ShadowGit) {}

  /** Sets aside what is damaged in the store. The next snapshot stores every file again. */
  async mend(signal: AbortSignal): Promise<void> {
    using _ = await waitForLock(this.git.lock, signal);
    this.latest = undefined;
    this.kept.clear();
    if (this.git.isDamaged()) await (await import("./mend.ts")).mend(this.git, signal);
  }

  /** The id of the project as it is now, kept for this session. Throws a `Failure` that says why not. */
  async take(sessionId: string, limits: Limits & { timeout_ms: number }, cancel: AbortSignal): Promise<string> {
    const asked = JSON.stringify([sessionId, limits]);
    const { latest } = this;
    if (latest?.asked === asked && glance(this.git, latest.time)?.files === latest.files) return latest.snapshot;
    this.latest = undefined;

    const longestMs = limits.timeout_ms * FIRST_SNAPSHOT_PATIENCE;
    using _ = await waitForLock(this.git.lock, AbortSignal.any([cancel, AbortSignal.timeout(longestMs)]));
    const last = this.readLedger();
    const allowedMs = last.snapshot ? limits.timeout_ms : longestMs;
    const tooSlow = `it took over ${allowedMs} ms (history.timeout_ms)`;
    const gaveUp = this.path(`gave-up-${allowedMs}`);
    if (!last.snapshot && Date.now() - (statOf(gaveUp)?.mtimeMs ?? 0) < GIVE_UP_MS)
      throw new OverBudget(`${tooSlow} when last tried, under a day ago`);
    const deadline = AbortSignal.timeout(allowedMs);
    try {
      const seen = glance(this.git);
      const snapshot = await this.update(sessionId, last, limits, AbortSignal.any([cancel, deadline]));
      this.latest = seen && { ...seen, snapshot, asked };
      if (isBorrowing(this.git)) this.owning ??= ownObjects(this.git, snapshot).catch(() => {});
      return snapshot;
    } catch (error) {
      if (deadline.aborted && !last.snapshot) await Bun.write(gaveUp, "");
      if (deadline.aborted) throw new (last.snapshot ? Failure : OverBudget)(tooSlow);
      // Whatever git choked on, the next snapshot starts afresh.
      if (!cancel.aborted && !(error instanceof OverBudget)) rmSync(this.path("ledger.json"), { force: true });
      throw error;
    }
  }

  /** Holds snapshots back from clean-up for as long as the session is. */
  async keep(sessionId: string, snapshots: string[], alsoAs: string[] = []): Promise<void> {
    const refs = snapshots
      .map((snapshot) => `refs/sessions/${sessionId}/${snapshot} ${snapshot}`)
      .filter((ref) => !this.kept.has(ref));
    // Only this session writes its refs, so a lock on one is a killed process's.
    for (const ref of refs) rmSync(this.path(`${ref.split(" ")[0]}.lock`), { force: true });
    const updates = [...new Set(refs), ...alsoAs].map((ref) => `update ${ref}\n`).join("");
    if (updates) await this.git.run(["update-ref", "--stdin"], { input: updates });
    for (const ref of refs) this.kept.add(ref);
  }

  /** Resolves once the store no longer depends on the project's own objects, or has failed to for now. */
  async settled(): Promise<void> {
    await this.owning;
  }

  private async update(sessionId: string, last: Ledger, limits: Limits, signal: AbortSignal): Promise<string> {
    const { git } = this;
    await git.create(signal);
    // We hold the store's lock, so git's own can only be a killed process's.
    for (const lock of ["index.lock", "refs/latest.lock"]) rmSync(this.path(lock), { force: true });
    const { add, remove, extras, recent } = await scan(git, last, limits, signal);

    const large = add.length >= FILES_WORTH_A_PACK;
    const borrowing = large && !last.snapshot && (await borrowObjects(git, signal));
    const skipped = new Set(last.extras.skipped);
    const tracked = remove.filter((path) => !skipped.has(path));
    if (tracked.length > 0)
      await git.run(["update-index", "--force-remove", "-z", "--stdin"], { input: nulSeparated(tracked), signal });
    const intoPacks = large && !borrowing;
    const batch = intoPacks ? FILES_PER_PACK : add.length;
    for (let start = 0; start < add.length; start += batch) {
      const update = [...SPLIT_INDEX, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
      await git.run([...(intoPacks ? INTO_ONE_PACK : []), ...update], {
        input: nulSeparated(add.slice(start, start + batch)),
        signal,
      });
    }

    const unchanged = add.length + tracked.length === 0 && Bun.deepEquals(extras, last.extras);
    const snapshot = unchanged && last.snapshot ? last.snapshot : await this.commit(extras, signal);
    await this.keep(sessionId, [snapshot], snapshot === last.snapshot ? [] : [`refs/latest ${snapshot}`]);
    const ledger: Ledger = { snapshot, index: this.indexStamp(), extras, recent };
    if (!Bun.deepEquals(ledger, last)) {
      writeFileSync(this.path("ledger.tmp"), JSON.stringify(ledger));
      renameSync(this.path("ledger.tmp"), this.path("ledger.json"));
    }
    return snapshot;
  }

  private async commit(extras: Extras, signal: AbortSignal): Promise<string> {
    // update-index has just stored every blob, and looking each one up again is most of write-tree's time.
    const tree = await this.git.line(["write-tree", "--missing-ok"], { signal });
    return this.git.line(["commit-tree", tree], { input: JSON.stringify(extras), signal });
  }

  private readLedger(): Ledger {
    try {
      const ledger: Ledger = JSON.parse(readFileSync(this.path("ledger.json"), "utf8"));
      if (ledger.index === this.indexStamp()) return ledger;
    } catch {
      // There is none yet, or it is unreadable: the same as one that is out of date.
    }
    // The index may hold files whose modes the ledger lacks.
    rmSync(this.path("index"), { force: true });
    return { extras: { umask: process.umask(), modes: {}, inodes: {}, skipped: [] }, recent: {} };
  }

  private indexStamp(): string | undefined {
    const stat = statSync(this.path("index"), { throwIfNoEntry: false });
    return stat && `${stat.mtimeMs} ${stat.ino} ${stat.size}`;
  }

  private path(name: string): string {
    return join(this.git.folder, name);
  }
}
