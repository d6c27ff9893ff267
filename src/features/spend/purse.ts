import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import type { Settings } from "../../config/schema.ts";
import type { Problem } from "../../protocol/problem.ts";
import { type Spend, totalSpend } from "../../protocol/usage.ts";
import type { Store } from "../../store/store.ts";

export type Span = "session" | "day" | "month";

/** What has been said and agreed about money since Chanto started. */
export interface Purse {
  store?: Store;
  readonly said: Set<string>;
  /** Where the user let a used-up budget run on to, by the budget's key. */
  readonly extended: Map<string, number>;
  /** The budget question that is open. Agents that work in parallel all wait for it. */
  asking?: Promise<void>;
  /** The user chose to stop, and is not asked again before the next prompt. */
  refused: boolean;
  /** The last costly work that was let through. */
  approved?: { tokens: number; usd?: number; time: number };
  /** How many requests each finished subagent took. */
  readonly agentSteps: number[];
}

export const purse = (): Purse => ({ said: new Set(), extended: new Map(), refused: false, agentSteps: [] });

export function limitsOf({ spend }: Settings): Record<Span, number | undefined> {
  return {
    session: spend.session_usd ?? spend.max_cost_usd,
    day: spend.day_usd ?? spend.max_cost_usd_per_day,
    month: spend.month_usd,
  };
}

export function sessionSpend({ status }: Runtime): Spend {
  return totalSpend(status.spend);
}

/** A program that drives Chanto may answer questions, but it set its limits to be stopped by them. */
export function userIsThere(runtime: Runtime, kind: "confirm" | "select"): boolean {
  const { frontend, run } = runtime.config.launch;
  return frontend !== "print" && run === undefined && runtime.attends(kind);
}

export function sayOnce({ main: { runtime } }: Agent, key: string, level: "info" | "warning", what: Problem): void {
  const { said } = runtime.use(purse);
  if (!said.has(key)) runtime.notify(level, what);
  said.add(key);
}
