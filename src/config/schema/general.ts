import * as z from "zod";

const reads = (what: string): z.ZodDefault<z.ZodBoolean> => z.boolean().default(true).describe(`Read ${what}`);

export const generalSettings = {
  profile: z.string().optional().describe("The [profiles.<name>] table to apply"),
  profiles: z.record(z.string(), z.looseObject({})).default({}).describe("Named sets of settings, chosen by --profile"),
  env: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String))
    .default({})
    .describe("Environment variables for commands and providers"),
  upgrade_url: z.string().trim().optional().describe("The folder or https URL of the releases that /upgrade installs"),
  compat: z
    .strictObject({
      claude: reads("Claude Code's settings, instruction files and extensions"),
      codex: reads("Codex's settings, instruction files, skills and prompts"),
      gemini: reads("GEMINI.md in trusted projects"),
      cursor: reads(".cursor/rules in trusted projects"),
      copilot: reads(".github/copilot-instructions.md in trusted projects"),
      aider: reads("CONVENTIONS.md in trusted projects"),
      opencode: reads("opencode's global AGENTS.md"),
    })
    .prefault({}),
};
