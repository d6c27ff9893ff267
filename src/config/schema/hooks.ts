import * as z from "zod";

export const hookSettings = {
  // Each hook is checked when hooks are first needed, which keeps their schema out of start-up.
  hooks: z
    .record(z.string(), z.array(z.record(z.string(), z.unknown())))
    .default({})
    .describe("What to run at an event, as [[hooks.PreToolUse]] tables with a matcher and a command"),
  disable_all_hooks: z.boolean().default(false).describe("Run no hooks but an administrator's"),
  managed_hooks_only: z.boolean().default(false).describe("The same, for managed settings: allowManagedHooksOnly"),
};
