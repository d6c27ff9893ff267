import type { JsonObject } from "../../protocol/json.ts";
import { Shelf, type Shelved } from "../goal/shelf.ts";
import type { CheckRun } from "../verify/run.ts";
import type { SubTask } from "./plan.ts";

export interface Member extends SubTask {
  /** "open" until its work is merged or given up. */
  state: "open" | "merged" | "failed" | "rejected" | "conflict";
  /** The first try, and the redo if there was one. */
  runs: string[];
  /** Why the first try was sent back, for the second. */
  redo?: { reason: string; diff: string };
  /** How often a hook has sent it back to work. */
  objections?: number;
  /** The lead's opinion, or what went wrong. */
  note?: string;
}

/** A team, as `team.json` holds it. */
export interface Team extends Shelved {
  task: string;
  /** "working" while nobody leads it, too. */
  state: "working" | "done" | "incomplete" | "stopped";
  agents: number;
  budgetUsd: number;
  /** What the lead has spent of it: on the plan, and in all. */
  planUsd: number;
  leadUsd: number;
  /** The members' model, where `[background]` names none. */
  model?: string;
  /** What beats `[background]`: the flags of `chanto team`, or a cheaper model that was chosen. */
  overrides: JsonObject;
  /** The commit that every member starts from, with the files that were uncommitted then. */
  base: string;
  branch: string;
  members: Member[];
  /** The project's checks on the branch, once they have run. */
  checks?: CheckRun[];
  /** The last commit that has been applied. */
  applied?: string;
}

export const teams = new Shelf<Team>("team");

export function stateOf(team: Team): string {
  if (team.state === "working") return teams.isHeld(team) ? "working" : "detached";
  return team.applied ? `${team.state}, applied` : team.state;
}

/** "2/3" */
export function mergedCount({ members }: Team): string {
  return `${members.filter(({ state }) => state === "merged").length}/${members.length}`;
}
