import { join } from "node:path";
import type { Check } from "../verify/detect.ts";
import type { CheckRun } from "../verify/run.ts";
import type { Contract } from "./criteria.ts";
import { Shelf, type Shelved } from "./shelf.ts";

export type GoalState = "running" | "done" | "paused" | "blocked" | "stalled" | "out of limits" | "failed" | "stopped";

/** A goal or an outcome, as `goal.json` holds it. */
export interface Goal extends Shelved {
  kind: "goal" | "outcome";
  aim: string;
  /** Still "running" after a crash. */
  state: GoalState;
  /** Why it is not done. */
  reason?: string;
  sessionId: string;
  /** The background run that it belongs to. */
  run?: string;
  /** Present once the criteria are locked. */
  contract?: Contract;
  /** The criteria's runs, in their order: when they were locked, and at the last iteration's end. */
  baseline: CheckRun[];
  latest: CheckRun[];
  /** The project's own checks before the work, and after it. They run again only once every criterion passes. */
  projectChecks: Check[];
  projectBefore?: CheckRun[];
  projectAfter?: CheckRun[];
  iteration: number;
  /** The prompt that the work began with, and the one from which changes to tests are held against it. */
  firstPrompt?: string;
  guardedFrom?: string;
  /** Each time that a test or a criterion had to be put back. */
  tampering: string[];
  /** The changes to tests that stayed, as they may be the user's. */
  kept?: string[];
  /** A line for each iteration. */
  progress: string[];
}

export const goals = new Shelf<Goal>("goal");

/** Where its criteria and report are kept for people to read. */
export function goalFolder({ kind, id, root }: Goal): string {
  return kind === "outcome" ? join(root, ".chanto", "outcome", id) : goals.path(id);
}

export function passes({ status }: CheckRun): boolean {
  return status === "passed";
}

/** "2/5" */
export function score({ latest }: Goal): string {
  return `${latest.filter(passes).length}/${latest.length}`;
}

export function stateOf(goal: Goal): string {
  return goal.state === "running" && !goals.isHeld(goal) ? "interrupted" : goal.state;
}
