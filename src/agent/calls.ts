import { isReadOnly } from "../protocol/call.ts";
import type { CallBlock } from "../protocol/content.ts";
import { type Logged, type ResultMessage, unrunResult } from "../protocol/entry.ts";
import { problemText, toProblem } from "../protocol/problem.ts";
import type { Agent } from "./agent.ts";
import { prepareCall } from "./call.ts";
import { type Outcome, runCall } from "./pipeline.ts";
import type { Call, Stopped } from "./policy.ts";
import { guardAgainstRepeats } from "./repeats.ts";
import type { Turn } from "./turn.ts";

const MAX_PARALLEL_CALLS = 32;
const NOT_RUN = "The call was not run: the turn was stopped.";

/** Runs a reply's calls and logs a result for each, in order. Neighbouring read-only calls run together. */
export async function runCalls(turn: Turn, blocks: CallBlock[]): Promise<void> {
  const { agent } = turn;
  const results: Logged<ResultMessage>[] = [];
  const running: Promise<Outcome>[] = [];
  let stop: Stopped | undefined;

  async function settle(): Promise<void> {
    for (const pending of running.splice(0)) {
      const outcome = await pending;
      results.push(agent.record(outcome.result));
      stop ??= outcome.stop;
    }
  }

  for (const block of blocks) {
    const unrun = (text: string): number =>
      running.push(Promise.resolve({ result: unrunResult(block, "failed", text) }));
    if (stop) {
      unrun(NOT_RUN);
      continue;
    }
    // Prepared only now, since an earlier command may have changed the folder that its paths start from.
    const call = await prepareCall(agent, block).catch((error: unknown) => {
      unrun(agent.redact(problemText(toProblem(error))));
    });
    if (!call) continue;
    const alone = runsAlone(call);
    if (alone || running.length >= MAX_PARALLEL_CALLS) await settle();
    // One of the calls that it waited for may have stopped the turn.
    if (stop) unrun(NOT_RUN);
    else running.push(runCall(turn, call));
    if (alone) await settle();
  }
  await settle();

  turn.toolCalls += blocks.length;
  agent.runtime.setStatus({ toolCalls: agent.runtime.status.toolCalls + blocks.length });
  if (stop) throw stop;
  turn.signal.throwIfAborted();
  guardAgainstRepeats(turn, blocks, results);
  for (const policy of agent.policies) await policy.afterCalls?.(results, turn);
}

/** A `cd` changes no file, but the paths of the calls after it must be judged from where it leads. */
function runsAlone({ tool, access }: Call): boolean {
  return tool.exclusive || !isReadOnly(access) || access.some((one) => one.kind === "shell" && one.movesFolder);
}

/** Every wire refuses a call that has no result. */
export function answerOrphans(agent: Agent): void {
  for (const block of agent.context.unansweredCalls()) {
    const text = "Chanto was stopped during this call. It may have run in part: check before you repeat it.";
    agent.record(unrunResult(block, "interrupted", text));
  }
}
