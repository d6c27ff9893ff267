import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { tryLock } from "../../platform/lock.ts";
import { chantoHome, projectKey } from "../../platform/paths.ts";
import { Failure, UsageFailure } from "../../protocol/problem.ts";
import { quote } from "../../workspace/shell/quote.ts";
import { type Isolation, isolate } from "./isolate.ts";

/** Safe as a folder, in a branch's name and in a command. */
const NAME = /^(?!.*(?:\.\.|\.$|\.lock$))[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$/u;

/** The worktree of a session that was started with `--worktree`. One session has it at a time. */
export async function visitWorktree(agent: Agent, wanted: string): Promise<Isolation> {
  const name = wanted || crypto.randomUUID().slice(0, 8);
  if (!NAME.test(name))
    throw new UsageFailure(`${JSON.stringify(name)} cannot name a worktree.`, {
      fix: "Use up to 64 letters, digits, dashes, underscores and dots.",
    });
  const lock = tryLock(join(chantoHome(), "locks", `worktree-${projectKey(join(agent.runtime.config.root, name))}`));
  if (!lock) throw new Failure(`Another session is working in the worktree ${name}.`, { fix: "Choose another name." });
  const isolation = await isolate(agent, name).catch((error: unknown) => {
    lock[Symbol.dispose]();
    throw error;
  });
  return {
    ...isolation,
    async close() {
      using _ = lock;
      const kept = await isolation.close();
      return kept && [kept, ...advice(name, isolation)].join("\n");
    },
  };
}

function advice(name: string, { place, branch }: Isolation): string[] {
  if (!branch) return [];
  const path = quote(place.root);
  return [
    `  Go on:    chanto --worktree ${name} --continue`,
    `  Review:   git -C ${path} status; git diff ...${branch}`,
    `  Merge:    commit what is left there, then git merge ${branch}`,
    `  Discard:  git worktree remove --force ${path} && git branch -D ${branch}`,
  ];
}
