import * as z from "zod";
import { MODES } from "../../protocol/call.ts";

const list = (description: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).default([]).describe(description);

export const permissionSettings = {
  mode: z.enum(MODES).default("default").describe("Permission mode at start"),
  classifier_model: z.string().optional().describe("Model that reviews calls in auto mode; unset uses the main model"),
  permissions: z
    .strictObject({
      allow: list('Calls that run without asking, such as "Bash(npm test:*)"'),
      ask: list("Calls that always ask, whatever allows them"),
      deny: list("Calls that never run, in any mode"),
      additional_directories: list("Folders that count as part of the workspace"),
      auto_mode_rules: list("Sentences that tell auto mode's classifier what to allow or block"),
      auto_deny_after_secs: z
        .int()
        .nonnegative()
        .default(75)
        .describe("In auto mode, deny a blocked call that nobody answers in this time; 0 waits"),
      fast_path: z.boolean().default(false).describe("In auto mode, run routine builds and tests with no classifier"),
      disable_bypass: z.boolean().default(false).describe("Refuse bypass mode"),
      managed_rules_only: z.boolean().default(false).describe("In managed settings: ignore all other allow rules"),
    })
    .prefault({}),
};
