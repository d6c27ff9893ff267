import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { addWorktree, headCommit, removeIfUnchanged, worktreePlace } from "../../workspace/worktrees.ts";

/** A checkout that an agent has to itself. */
export interface Isolation {
  place: { root: string; cwd: string };
  /** Removes it if nothing would be lost. Otherwise says where the work is. */
  close(): Promise<string | undefined>;
}

export async function isolate(agent: Agent, name: string): Promise<Isolation> {
  const { root, cwd } = agent.runtime.config;
  const base = await headCommit(root);
  const worktree = await addWorktree({ root, base, ...worktreePlace(root, name) });
  const { path, branch } = worktree;
  const inside = join(path, relative(root, cwd));
  return {
    place: { root: path, cwd: existsSync(inside) ? inside : path },
    close: async () =>
      (await removeIfUnchanged(worktree))
        ? undefined
        : `Its changes are in the worktree ${path}, on the branch ${branch}.`,
  };
}
