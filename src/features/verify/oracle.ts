import { join } from "node:path";
import type { Turn } from "../../agent/turn.ts";
import { clipMiddle } from "../../platform/text.ts";
import { toProblem } from "../../protocol/problem.ts";
import { fileChange, hunksText } from "../../workspace/files/change.ts";
import { readChanges, type Touched } from "../checkpoints/changes.ts";
import { createSubagent, runWithin } from "../subagents/task.ts";

const MAX_DIFF_BYTES = 40_000;

/** The faults that the oracle finds in the turn's diff, if any. A review that fails holds nothing up. */
export async function oracleReview(turn: Turn, touched: Touched[], request: string): Promise<string | undefined> {
  const { agent, signal } = turn;
  const shown = touched.filter(({ path }) => !agent.hides(join(agent.runtime.config.root, path)));
  const diff = (await readChanges(agent, shown))
    .map(({ path, before, after }) => `--- ${path}\n${hunksText(fileChange(path, before, after))}`)
    .join("\n");
  if (!diff) return undefined;
  const prompt = `Review this change.\n\nThe request:\n${clipMiddle(request, 4000)}\n\nThe diff:\n${clipMiddle(diff, MAX_DIFF_BYTES)}`;
  try {
    const oracle = createSubagent(turn, { description: "Review the diff", subagent_type: "oracle" });
    const { result, text } = await runWithin(turn, oracle, { id: crypto.randomUUID(), prompt });
    if (result.outcome !== "completed") throw new Error(result.problem?.message ?? text);
    return /(?:^|\n|\. )\W*LGTM\W*$/.test(text) ? undefined : text;
  } catch (error) {
    signal.throwIfAborted();
    agent.runtime.notify("warning", `The oracle gave no review: ${toProblem(error).message}`);
    return undefined;
  }
}
