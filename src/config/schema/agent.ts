import * as z from "zod";

export const agentSettings = {
  max_turns: z.int().positive().default(500).describe("Most model replies in one turn"),
  compact_threshold: z.number().gt(0).max(1).default(0.8).describe("Share of the window at which to compact"),
  primer: z.boolean().default(true).describe("Give the first prompt a file list, and the small files that it names"),
  resume_after_limit: z.boolean().optional().describe("Wait out a plan limit that has a reset time; unset asks"),
};
