import * as z from "zod";

function list(description: string): z.ZodDefault<z.ZodArray<z.ZodString>> {
  return z.array(z.string().min(1)).default([]).describe(description);
}

export const shellSettings = {
  shell_snapshot: z.boolean().default(true).describe("Give commands your login shell's PATH, aliases and functions"),
  sandbox: z
    .strictObject({
      enabled: z.boolean().default(true).describe("Run the model's commands in a sandbox"),
      auto_allow: z.boolean().default(false).describe("In auto mode, run sandboxed commands without the classifier"),
      read_only: z.boolean().default(false).describe("Keep the workspace read-only too"),
      allow_write: list("More paths that commands may write to"),
      deny_read: list("More paths to hide from commands"),
      allow_ssh_agent: z.boolean().default(false).describe("Let commands use your SSH agent"),
      network: z
        .enum(["allow", "deny", "allowlist"])
        .optional()
        .describe("Network access; unset is allow, or allowlist where auto_allow approves commands"),
      allowed_domains: z
        .array(z.string().min(1))
        .optional()
        .describe("Hosts on the allowlist, where *.x is subdomains only; unset is GitHub and package registries"),
      denied_domains: list("Hosts that are refused, whatever else is allowed"),
    })
    .prefault({}),
  secrets: z
    .strictObject({
      redact: z.boolean().default(true).describe("Replace secrets with markers before text is stored or sent"),
      protect_files: z.boolean().default(true).describe("Ask before a call touches a file that holds secrets"),
      scrub_env: z.boolean().default(true).describe("Start commands without variables that are named like secrets"),
      pass_env: list("Variables that commands get anyway: names, or PREFIX*"),
    })
    .prefault({}),
};
