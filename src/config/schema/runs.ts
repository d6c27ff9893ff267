import * as z from "zod";
import { MODES } from "../../protocol/call.ts";

/** Timers cannot wait much longer. */
const MAX_MINUTES = 20 * 24 * 60;

const minutes = (): z.ZodNumber => z.number().positive().max(MAX_MINUTES);
const address = (): z.ZodOptional<z.ZodURL> => z.url({ protocol: /^https?$/ }).optional();

export const runSettings = {
  background: z
    .strictObject({
      mode: z.enum(MODES).default("acceptEdits").describe("Permission mode of a background run"),
      model: z.string().min(1).optional().describe("Model for background runs; the session's when unset"),
      sandbox: z.boolean().default(true).describe("Run a background run's commands in the sandbox"),
      allow_sandboxed_commands: z.boolean().default(true).describe("Let sandboxed commands run without approval"),
      verify: z.boolean().default(true).describe("Run the project's checks before a run counts as done"),
      max_cost_usd: z.number().positive().default(2).describe("Stop a run that has cost this much"),
      max_minutes: minutes().default(60).describe("Stop a run that has worked this long; waiting does not count"),
      input_timeout_minutes: minutes().default(1440).describe("Deny an approval that nobody answers in this time"),
      max_parallel: z.int().positive().max(256).default(2).describe("Runs at once; more are queued"),
    })
    .prefault({}),
  notify: z
    .strictObject({
      desktop: z.boolean().default(true).describe("Show a desktop notification when a run ends or needs you"),
      ntfy: address().describe("URL of an ntfy topic to tell the same"),
      webhook: address().describe("URL to POST the same to, as JSON"),
    })
    .prefault({}),
};
