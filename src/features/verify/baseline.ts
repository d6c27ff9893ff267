import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Turn } from "../../agent/turn.ts";
import { isInside } from "../../platform/paths.ts";
import { toProblem } from "../../protocol/problem.ts";
import { scratchCopy } from "../../workspace/checkpoints/scratch-copy.ts";
import { promptsSince } from "../checkpoints/changes.ts";
import { recorderOf } from "../checkpoints/recorder.ts";
import { historyOf } from "../checkpoints/storage.ts";
import { policyOf } from "../sandbox/confinement.ts";
import type { Check } from "./detect.ts";
import { narrowed } from "./related.ts";
import { type CheckRun, runCheck } from "./run.ts";

/** How a check goes on the project as it was at the prompt. Nothing where that cannot be found out. */
export async function runBaseline(
  { agent, signal }: Turn,
  check: Check,
  tests?: string[],
): Promise<CheckRun | undefined> {
  const { runtime } = agent;
  const { root } = runtime.config;
  await agent.use(recorderOf).idle();
  const [{ checkpoint } = {}] = await promptsSince(agent);
  // A command that names the project's folder would run on the new code.
  if (checkpoint?.root !== root || check.command.includes(root)) return undefined;
  const { denyRead } = policyOf(runtime);
  const isHidden = (path: string): boolean => agent.hides(path) || denyRead.some((denied) => isInside(denied, path));
  try {
    const { git } = runtime.use(historyOf).project(root);
    await using copy = await scratchCopy(git, checkpoint.snapshot, isHidden, signal);
    const cwd = copy.folder;
    const old = tests?.filter((test) => existsSync(join(cwd, test)));
    if (old?.length === 0) return undefined;
    // An editable install points at the project itself.
    const PYTHONPATH = [join(cwd, "src"), cwd, process.env.PYTHONPATH].filter(Boolean).join(delimiter);
    // A target folder shared with the project would be left holding the old code's build.
    const env = { PYTHONPATH, CARGO_TARGET_DIR: join(cwd, "target") };
    return await runCheck(agent, old ? narrowed(check, old) : check.command, { cwd, env, signal });
  } catch (error) {
    signal.throwIfAborted();
    runtime.notify("warning", `Old failures cannot be told from new ones: ${toProblem(error).message}`);
    return undefined;
  }
}
