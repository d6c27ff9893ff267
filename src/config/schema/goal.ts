import * as z from "zod";
import { MAX_TEAM_SIZE } from "../team-size.ts";

export const goalSettings = {
  goal: z
    .strictObject({
      max_iterations: z.int().positive().default(20).describe("Stop a goal after this many turns"),
      max_stale_iterations: z.int().positive().default(3).describe("Stop after this many turns without progress"),
      max_minutes: z.number().positive().default(120).describe("Stop after this long; waiting for you does not count"),
      max_cost_usd: z.number().positive().optional().describe("Stop a goal that has cost this much"),
    })
    .prefault({}),
  team: z
    .strictObject({
      agents: z.int().positive().max(MAX_TEAM_SIZE).default(3).describe("How many members of a team work at once"),
      max_cost_usd: z.number().positive().default(6).describe("A team's budget, shared evenly among its sub-tasks"),
    })
    .prefault({}),
};
