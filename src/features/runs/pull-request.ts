import { runProcess } from "../../platform/process.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import { pickCommits } from "../../workspace/commits.ts";
import { gatherWork, withEndedRun } from "./control.ts";

const TIMEOUT_MS = 120_000;
const TITLE_COLUMNS = 72;

/** Pushes the run's own commits, without the uncommitted files that it started from. Gives what `gh` printed. */
export function openPullRequest(id: string, signal: AbortSignal): Promise<string> {
  return withEndedRun(id, async (run) => {
    const { root, base, branch, trust } = run.worktree;
    if (!Bun.which("gh", { PATH: process.env.PATH }))
      throw new Failure("--pr needs gh, GitHub's command line.", { fix: "Install it, or apply the run without --pr." });
    const tip = await pickCommits(root, base, await gatherWork(run), run.head, trust);
    if (tip === run.head) throw new Failure(`Run ${id} changed nothing.`);

    async function command(argv: string[], stdin?: string): Promise<string> {
      const { exitCode, stdout, stderr, killed } = await runProcess(argv, {
        cwd: root,
        stdin,
        signal,
        timeoutMs: TIMEOUT_MS,
      });
      if (exitCode !== 0) throw new Failure(`${argv.slice(0, 2).join(" ")} failed: ${killed ?? stderr.trim()}`);
      return stdout.trim();
    }
    await command(["git", "push", "--quiet", "origin", `${tip}:refs/heads/${branch}`]);
    const flags = [`--head=${branch}`, `--title=${oneLine(run.task, TITLE_COLUMNS)}`, "--body-file=-"];
    if (run.fromBranch) flags.push(`--base=${run.fromBranch}`);
    return command(["gh", "pr", "create", ...flags], run.report ?? "");
  });
}
