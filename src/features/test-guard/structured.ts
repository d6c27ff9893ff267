import type { Turn } from "../../agent/turn.ts";

/** A structured answer ends its turn from a call, where `beforeStop` never sees it. Text from `review` sends it back. */
export async function reviewStructured(
  turn: Turn,
  review: (turn: Turn) => Promise<string | undefined> | undefined,
): Promise<void> {
  const feedback = turn.finished && turn.structured !== undefined ? await review(turn) : undefined;
  if (feedback === undefined) return;
  turn.finished = false;
  turn.structured = undefined;
  turn.agent.remind(feedback);
}
