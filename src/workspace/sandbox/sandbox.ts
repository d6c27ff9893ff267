import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { realPathOf, statOf } from "../../platform/disk.ts";
import { isInside } from "../../platform/paths.ts";
import type { Environment } from "../../platform/process.ts";
import { workingFolder } from "../../platform/working-folder.ts";
import type { Janitor } from "../shell/janitor.ts";
import type { Backend } from "./backend.ts";
import { bubblewrapArgs, PROPS } from "./bubblewrap.ts";
import { Cell } from "./cell.ts";
import { changedGaps } from "./gaps.ts";
import { planLayout } from "./layout.ts";
import { prepareCaches } from "./places.ts";
import type { Gap, Layout, SandboxPolicy } from "./policy.ts";
import type { ProxyRules } from "./proxy.ts";
import { seatbeltArgs } from "./seatbelt.ts";
import { Sweep } from "./sweep.ts";

export interface Prepared {
  cell: Cell;
  /** Processes from earlier commands were left in another cell. */
  split: boolean;
}

/** Keeps one cell alive for a session, and replaces it when its layout no longer fits the policy or the disk. */
export class Sandbox {
  /** By policy. */
  private readonly current = new Map<string, { cell: Cell; plan: string }>();
  private readonly cells: Cell[] = [];
  /** Of all policies, since agents in other folders run commands at the same time. */
  private gaps: Gap[] = [];
  private readonly workspaces = new Set<string>();
  private readonly nested = new Map<string, string[]>();
  private readonly firstSeen = new Map<string, string>();
  private inUse = false;
  private sweep?: Sweep;
  private caches?: string[];
  private ownFolder?: string;
  private proxy?: Promise<Disposable>;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly janitor: Janitor,
    private readonly proxyRules: ProxyRules,
  ) {}

  get busy(): boolean {
    return this.cells.some((cell) => cell.busy);
  }

  /** Whether anything has run in the sandbox since the protected paths were last looked at. */
  get active(): boolean {
    return this.inUse;
  }

  /** A command is about to start. */
  activate(): void {
    this.inUse = true;
    this.setGaps(this.gaps);
  }

  /** Calls take turns, so that commands that start together share a cell. */
  prepare(backend: Backend, policy: SandboxPolicy, env: Environment): Promise<Prepared> {
    const fit = (): Promise<Prepared> => this.fit(backend, policy, env);
    // A path can go between planning and mounting, as when another agent's worktree is removed.
    const prepared = this.queue.then(fit).catch(fit).catch(fit);
    this.queue = prepared.catch(() => {});
    return prepared;
  }

  /** The protected paths that have been created or replaced since the last call or command. */
  takeChanges(): Gap[] {
    // A worktree that has been removed takes its gaps with it.
    for (const folder of this.workspaces)
      if (!statOf(folder) && this.workspaces.delete(folder))
        this.gaps = this.gaps.filter(({ path }) => !isInside(folder, path));
    const changed = changedGaps(this.gaps);
    this.inUse = this.busy;
    this.setGaps(this.gaps.filter((gap) => !changed.includes(gap)));
    return changed;
  }

  /** Goes on watching a path that has been put back. */
  watch(gap: Gap): void {
    this.setGaps([...this.gaps, gap]);
  }

  /** Stops watching the gaps at or above these paths. */
  unwatch(paths: string[]): void {
    this.setGaps(this.gaps.filter((gap) => !paths.some((path) => isInside(gap.path, path))));
  }

  async close(): Promise<void> {
    await this.queue;
    await Promise.allSettled(this.cells.map((cell) => cell.close()));
    (await this.proxy?.catch(() => {}))?.[Symbol.dispose]();
  }

  private setGaps(gaps: Gap[]): void {
    this.gaps = gaps;
    this.sweep?.cover(this.inUse ? gaps : []);
  }

  private async fit(backend: Backend, policy: SandboxPolicy, env: Environment): Promise<Prepared> {
    this.caches ??= prepareCaches(env);
    this.ownFolder ??= this.makeOwnFolder();
    const { caches, firstSeen, nested } = this;
    const needs = { caches, readable: [this.ownFolder, process.execPath], firstSeen, nested };
    let layout = planLayout(policy, needs);
    if (backend.name === "bubblewrap" && this.fill(layout)) layout = planLayout(policy, needs);
    const watched = new Set(this.gaps.map(({ path }) => path));
    if (backend.name === "bubblewrap") this.gaps.push(...layout.gaps.filter(({ path }) => !watched.has(path)));
    for (const folder of policy.workspace) this.workspaces.add(folder);

    const socket = policy.network === "proxy" ? join(this.ownFolder, "proxy") : undefined;
    if (socket) this.proxy ??= import("./proxy.ts").then(({ startProxy }) => startProxy(socket, this.proxyRules));
    if (socket) await this.proxy;
    const agent = policy.allowSshAgent ? realPathOf(process.env.SSH_AUTH_SOCK ?? "") : undefined;
    const args =
      backend.name === "bubblewrap"
        ? bubblewrapArgs(layout.rules, policy.network, this.ownFolder)
        : seatbeltArgs(
            layout,
            policy.network,
            [socket, agent].filter((path) => path !== undefined),
          );
    // Replacing a file from outside, as `git config` does, takes away the mount that protected it.
    const plan = JSON.stringify([
      args,
      socket,
      backend.name === "bubblewrap" && layout.rules.map(({ identity }) => identity),
    ]);
    const key = JSON.stringify(policy);
    const old = this.current.get(key);
    if (old?.cell.alive && old.plan === plan) return { cell: old.cell, split: false };

    const cell = await Cell.open([backend.program, ...args], { CHANTO_PROXY_SOCKET: socket });
    const split = this.busy;
    if (old && !old.cell.busy) void old.cell.close();
    this.current.set(key, { cell, plan });
    this.cells.push(cell);
    return { cell, split };
  }

  /** A mount needs something to stand on. Git does not see an empty folder, and it goes when the session ends. */
  private fill({ gaps }: Layout): boolean {
    const filled = gaps.filter(({ path, fillable }) => {
      try {
        if (fillable) mkdirSync(path);
        return fillable;
      } catch {
        return false;
      }
    });
    for (const { path } of filled) this.janitor.atEnd("rmdir", path);
    this.unwatch(filled.map(({ path }) => path));
    return filled.length > 0;
  }

  private makeOwnFolder(): string {
    const folder = realpathSync(mkdtempSync(join(workingFolder("shell"), "box-")));
    this.sweep = new Sweep(this.janitor, folder);
    this.janitor.atEnd("rm", "-rf", folder);
    writeFileSync(join(folder, PROPS.emptyFile), "");
    mkdirSync(join(folder, PROPS.ignoredFolder));
    writeFileSync(join(folder, PROPS.ignoredFolder, ".gitignore"), "*\n");
    return folder;
  }
}
