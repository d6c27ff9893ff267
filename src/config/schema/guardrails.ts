import * as z from "zod";

export const guardrailSettings = {
  guardrails: z
    .strictObject({
      enabled: z.boolean().default(false).describe("Run the project's checks before an answer counts as done"),
      checks: z.array(z.string().trim().min(1)).default([]).describe("The commands to run; detected when empty"),
      scope: z.enum(["related", "full"]).default("related").describe("Run the tests related to a change, or all"),
      max_attempts: z.int().positive().default(3).describe("How many answers are checked before giving up"),
      timeout_secs: z.number().positive().max(86_400).default(600).describe("How long one check may take"),
      protect_tests: z.boolean().default(true).describe("Send back an answer that rests on a weakened test"),
      oracle: z.boolean().default(false).describe("Have the oracle review the diff once, before the checks"),
    })
    .prefault({}),
};
