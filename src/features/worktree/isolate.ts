import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { realPathOf, statOf, targetStatOf } from "../../platform/disk.ts";
import { currentBranch, gitFolder } from "../../platform/git.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { headCommit, isUnchanged, openWorktree, placeIn, removeIfUnchanged } from "../../workspace/worktrees.ts";

/** Removal goes ahead even when the turn that it belongs to was interrupted. */
const NEVER = new AbortController().signal;

/** A checkout that an agent or a session has to itself. */
export interface Isolation {
  place: { root: string; cwd: string };
  branch?: string;
  /** Removes it if nothing would be lost. Otherwise says where the work is. */
  close(): Promise<string | undefined>;
}

interface Checkout {
  path: string;
  branch?: string;
  isUnchanged(): Promise<boolean>;
  /** Resolves to whether it is gone. */
  remove(): Promise<boolean>;
}

/** A WorktreeCreate hook makes it, or else git. */
export async function isolate(agent: Agent, name: string): Promise<Isolation> {
  const { config } = agent.runtime;
  const reply: JsonObject = {};
  const objection = await agent.announce("WorktreeCreate", { name }, { reply });
  if (objection !== undefined) throw new Failure(`The WorktreeCreate hook made no worktree: ${objection}`);
  const checkout = await (reply.hooked ? madeByHook(config.root, reply.worktreePath) : madeByGit(config.root, name));
  const { path, branch } = checkout;
  return {
    place: placeIn(path, config),
    branch,
    async close() {
      if (!existsSync(path)) return undefined;
      if (!(await checkout.isUnchanged()))
        return `Its changes are in the worktree ${path}${branch ? `, on the branch ${branch}` : ""}.`;
      const refusal = await agent.announce("WorktreeRemove", { worktree_path: path }, { signal: NEVER, reply: {} });
      if (refusal === undefined && (await checkout.remove())) return undefined;
      return `The worktree ${path} has no changes, but was not removed: ${refusal ?? "nothing here can remove it"}.`;
    },
  };
}

async function madeByGit(root: string, name: string): Promise<Checkout> {
  const worktree = await openWorktree(root, name);
  return { ...worktree, isUnchanged: () => isUnchanged(worktree), remove: () => removeIfUnchanged(worktree) };
}

async function madeByHook(root: string, printed: unknown): Promise<Checkout> {
  const path = typeof printed === "string" && isAbsolute(printed.trim()) ? realPathOf(printed.trim()) : undefined;
  if (!path || path === root || !targetStatOf(path)?.isDirectory())
    throw new Failure("The WorktreeCreate hook named no new folder.", {
      fix: "Its last line of output must be the worktree's absolute path.",
    });
  const remove = async (): Promise<boolean> => !existsSync(path);
  if (gitFolder(path)) {
    const base = await headCommit(path);
    const worktree = { root: path, path, base, branch: currentBranch(path) ?? base };
    const unchanged = async (): Promise<boolean> => (await isUnchanged(worktree)) && (await headCommit(path)) === base;
    return { path, branch: worktree.branch, remove, isUnchanged: unchanged };
  }
  const before = await fingerprint(path);
  return { path, remove, isUnchanged: async () => (await fingerprint(path)) === before };
}

/** For a checkout that git cannot be asked about. */
async function fingerprint(folder: string): Promise<bigint | number> {
  const names = await Array.fromAsync(new Bun.Glob("**").scan({ cwd: folder, dot: true, onlyFiles: false }));
  return Bun.hash(
    names
      .sort()
      .map((name) => `${name}\0${statOf(join(folder, name))?.ctimeMs}`)
      .join("\0"),
  );
}
