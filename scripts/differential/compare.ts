import { DIFFERENCES, type Difference } from "./differences.ts";
import type { Observation } from "./observe.ts";

export interface Mismatch {
  fact: string;
  claude?: unknown[];
  chanto?: unknown[];
  /** Absent for one that nobody meant. */
  deliberate?: Difference;
}

export function compare(scenario: string, claude: Observation, chanto: Observation): Mismatch[] {
  const applicable = DIFFERENCES.filter(({ scenarios }) => scenarios?.includes(scenario) ?? true);
  // An event that one side lacks shows in the list of events, and not again in each of its fields.
  const onBothSides = (fact: string): boolean => {
    const kind = /^([\w/]+)\./.exec(fact)?.[1];
    return !kind || [claude, chanto].every((side) => side.keys().some((other) => other.startsWith(`${kind}.`)));
  };
  return [...new Set([...claude.keys(), ...chanto.keys()])]
    .filter(onBothSides)
    .map((fact) => ({ fact, claude: claude.get(fact), chanto: chanto.get(fact) }))
    .filter(({ claude, chanto }) => !Bun.deepEquals(claude, chanto))
    .map((mismatch) => ({ ...mismatch, deliberate: applicable.find(({ explains }) => explains(mismatch)) }));
}
