import * as z from "zod";

export const subagentSettings = {
  subagent_model: z.string().optional().describe("Model for subagents; the session's when unset"),
  oracle_model: z.string().optional().describe("Model for the oracle, the subagent that reviews"),
  resources: z
    .strictObject({
      max_parallel_agents: z.int().positive().default(6).describe("Foreground subagents at once; more wait"),
      max_parallel_commands: z.int().positive().default(4).describe("Foreground commands at once; more wait"),
      max_background_agents: z.int().positive().default(8).describe("Background subagents at once; more wait"),
      max_agent_depth: z.int().min(0).max(3).default(1).describe("How deep subagents may nest; 0 allows none"),
    })
    .prefault({}),
};
