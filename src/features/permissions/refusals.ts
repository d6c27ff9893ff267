import type { Runtime } from "../../agent/runtime.ts";
import type { Turn } from "../../agent/turn.ts";
import type { Verdict } from "../../permissions/judge.ts";
import { shapeOf } from "../../permissions/shell/routine.ts";

/** The turns that a denial has ended. The rest of their calls do not run. */
export const stoppedTurns = new WeakSet<Turn>();

/** For `agent.use`. */
export function dangerousCalls(): { inARow: number } {
  return { inARow: 0 };
}

function refusedShapes(): Set<string> {
  return new Set();
}

function shapesIn({ scripts }: Verdict): string[] {
  return scripts.flatMap(({ commands }) =>
    commands.filter(({ readOnly, shadow }) => !readOnly && !shadow).map(shapeOf),
  );
}

/** Keeps commands like these off auto mode's fast path for the rest of the session. */
export function noteRefusal(runtime: Runtime, verdict: Verdict): void {
  for (const shape of shapesIn(verdict)) runtime.use(refusedShapes).add(shape);
}

export function resemblesRefused(runtime: Runtime, verdict: Verdict): boolean {
  return shapesIn(verdict).some((shape) => runtime.use(refusedShapes).has(shape));
}
