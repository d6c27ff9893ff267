import type { Lane, Racer } from "./lane.ts";

/** Chanto's figure may be at most this many times the best peer's, or at most this value. */
export type Target = { times: number } | { atMost: number };

export interface Row {
  label: string;
  target: Target;
}

/** One run's figures, by row. */
export type Sample = Record<string, number>;

export interface Workload {
  /** By the name that `--rows` takes. */
  rows: Record<string, Row>;
  /** How often each agent runs it, unless `--runs` says otherwise. */
  runs: number;
  /** Sets an agent up and warms its caches. Returns the way to take one sample. */
  prepare(agent: Racer, owned: AsyncDisposableStack): Promise<() => Promise<Sample>>;
}

/** A first run makes the agent's databases and caches. */
export async function warm(lane: Lane): Promise<Lane> {
  await lane.turn([]);
  return lane;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (index: number): number => sorted[index] ?? Number.NaN;
  return (at((sorted.length - 1) >> 1) + at(sorted.length >> 1)) / 2;
}
