import { z } from "zod";

export const historySettings = {
  bash_diff: z.boolean().default(true).describe("Show the files that a command changed"),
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
