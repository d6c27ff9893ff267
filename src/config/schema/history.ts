import * as z from "zod";

export const historySettings = {
  bash_diff: z.boolean().default(true).describe("Show the files that a command changed"),
  away_summary: z.boolean().default(true).describe("Show a one-line recap when you come back to the terminal"),
  idle_compaction: z.boolean().default(false).describe("Compact in the background when the session has sat idle"),
  idle_compact_minutes: z.number().positive().max(10_000).default(54).describe("How long idle is"),
  idle_compact_percent: z
    .number()
    .min(0)
    .max(1)
    .default(0.5)
    .describe("Least share of the window to compact when idle"),
  history: z
    .strictObject({
      max_file_bytes: z.int().positive().default(5_242_880).describe("Larger files stay out of checkpoints"),
      max_snapshot_bytes: z.int().positive().default(104_857_600).describe("Most bytes that one snapshot may store"),
      timeout_ms: z
        .int()
        .positive()
        .default(2000)
        .describe("Deadline for a snapshot; a project's first gets 15 times this"),
      retention_days: z.number().positive().default(30).describe("Keep the checkpoints of sessions used this recently"),
    })
    .prefault({}),
};
