import { type CallBlock, textOf } from "../protocol/content.ts";
import type { ResultMessage } from "../protocol/entry.ts";
import { Failure } from "../protocol/problem.ts";
import { findTool } from "./call.ts";
import type { Turn } from "./turn.ts";

const WARN_AT = 3;
const STOP_AT = 6;
/** Steps are compared this far back, which catches short cycles too. */
const REMEMBERED_STEPS = 4 * STOP_AT;

const recentSteps = new WeakMap<Turn, (number | bigint)[]>();

/** Warns a model that keeps making the same calls for the same results, and then stops it. */
export function guardAgainstRepeats(turn: Turn, calls: CallBlock[], results: ResultMessage[]): void {
  if (calls.every((call) => findTool(turn.agent, call.name)?.polls)) return;
  const step = Bun.hash(
    JSON.stringify(calls.map(({ name, input }) => [name, input])) +
      results.map(({ content }) => textOf(content)).join(),
  );
  const earlier = recentSteps.get(turn) ?? [];
  const steps = [...earlier.slice(-REMEMBERED_STEPS), step];
  recentSteps.set(turn, steps);

  // A step never seen before is progress, so only those since the last such step count.
  const lastProgress = steps.findLastIndex((one, index) => steps.indexOf(one) === index);
  const repeats = 1 + steps.slice(lastProgress + 1).filter((one) => one === step).length;
  if (repeats >= STOP_AT) {
    throw new Failure(
      `Stopped: the model made the same ${calls[0]?.name} call ${repeats} times with the same result.`,
      {
        fix: "Tell it what to try instead, or pick a stronger /model.",
      },
    );
  }
  if (repeats === WARN_AT) {
    turn.agent.remind(
      "You have made this call three times and got the same result. Try something else, or say what blocks you.",
    );
  }
}
