import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { realPathOf, statOf, targetStatOf } from "../../platform/disk.ts";
import { currentBranch, gitFolder } from "../../platform/git.ts";
import { oneLine } from "../../platform/text.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import {
  headCommit,
  ignoredIn,
  isUnchanged,
  openWorktree,
  type Project,
  placeIn,
  removeIfUnchanged,
} from "../../workspace/worktrees.ts";

/** Removal goes ahead even when the turn that it belongs to was interrupted. */
const NEVER = new AbortController().signal;
const NAMES_COLUMNS = 120;

/** A checkout that an agent or a session has to itself. */
export interface Isolation {
  place: { root: string; cwd: string };
  branch?: string;
  /** Removes it if nothing would be lost. Otherwise says where the work is. Never rejects. */
  close(): Promise<string | undefined>;
}

interface Checkout {
  path: string;
  branch?: string;
  isUnchanged(): Promise<boolean>;
  /** What has been made or changed there that git ignores. */
  ignored(): Promise<string[]>;
  /** Resolves to whether it is gone. */
  remove(): Promise<boolean>;
}

/** A WorktreeCreate hook makes it, or else git. */
export async function isolate(agent: Agent, name: string): Promise<Isolation> {
  const { config } = agent.runtime;
  const reply: JsonObject = {};
  const objection = await agent.announce("WorktreeCreate", { name }, { reply });
  if (objection !== undefined) throw new Failure(`The WorktreeCreate hook made no worktree: ${objection}`);
  const project = { root: config.root, trust: config.trusted };
  const checkout = await (reply.hooked ? madeByHook(project, reply.worktreePath) : madeByGit(project, name));
  const { path, branch } = checkout;
  return {
    place: placeIn(path, config),
    branch,
    close: () =>
      removeIfSpare(agent, checkout).catch(
        (error: unknown) => `The worktree ${path} was kept: ${oneLine(toProblem(error).message, NAMES_COLUMNS)}`,
      ),
  };
}

async function removeIfSpare(agent: Agent, checkout: Checkout): Promise<string | undefined> {
  const { path, branch } = checkout;
  if (!existsSync(path)) return undefined;
  if (!(await checkout.isUnchanged()))
    return `Its changes are in the worktree ${path}${branch ? `, on the branch ${branch}` : ""}.`;
  const ignored = await checkout.ignored();
  if (ignored.length > 0)
    return `The worktree ${path} was kept for the files in it that git ignores: ${oneLine(ignored.join(", "), NAMES_COLUMNS)}`;
  const refusal = await agent.announce("WorktreeRemove", { worktree_path: path }, { signal: NEVER, reply: {} });
  if (refusal === undefined && (await checkout.remove())) return undefined;
  return `The worktree ${path} has no changes, but was not removed: ${refusal ?? "nothing here can remove it"}.`;
}

async function madeByGit(project: Project, name: string): Promise<Checkout> {
  const worktree = await openWorktree(project, name);
  return {
    ...worktree,
    isUnchanged: () => isUnchanged(worktree),
    ignored: () => ignoredIn(worktree.path),
    remove: () => removeIfUnchanged(worktree),
  };
}

async function madeByHook({ root, trust }: Project, printed: unknown): Promise<Checkout> {
  const path = typeof printed === "string" && isAbsolute(printed.trim()) ? realPathOf(printed.trim()) : undefined;
  if (!path || path === root || !targetStatOf(path)?.isDirectory())
    throw new Failure("The WorktreeCreate hook named no new folder.", {
      fix: "Its last line of output must be the worktree's absolute path.",
    });
  const remove = async (): Promise<boolean> => !existsSync(path);
  if (gitFolder(path)) {
    const base = await headCommit(path);
    const worktree = { root: path, trust, path, base, branch: currentBranch(path) ?? base };
    const unchanged = async (): Promise<boolean> => (await isUnchanged(worktree)) && (await headCommit(path)) === base;
    // What the hook put there, it can put there again.
    const given = await ignoredPrints(path);
    const ignored = async (): Promise<string[]> =>
      [...(await ignoredPrints(path))].flatMap(([name, print]) => (given.get(name) === print ? [] : [name]));
    return { path, branch: worktree.branch, remove, ignored, isUnchanged: unchanged };
  }
  const before = await fingerprint(path);
  return { path, remove, ignored: async () => [], isUnchanged: async () => (await fingerprint(path)) === before };
}

async function ignoredPrints(path: string): Promise<Map<string, unknown>> {
  const prints = (await ignoredIn(path)).map(async (name) => [name, await fingerprint(join(path, name))] as const);
  return new Map(await Promise.all(prints));
}

/** For a file or folder that git cannot be asked about. */
async function fingerprint(folder: string): Promise<bigint | number | undefined> {
  const stat = statOf(folder);
  if (!stat?.isDirectory()) return stat?.ctimeMs;
  const names = await Array.fromAsync(new Bun.Glob("**").scan({ cwd: folder, dot: true, onlyFiles: false }));
  return Bun.hash(
    names
      .sort()
      .map((name) => `${name}\0${statOf(join(folder, name))?.ctimeMs}`)
      .join("\0"),
  );
}
