import * as z from "zod";

export const extensionSettings = {
  output_style: z.string().optional().describe("How the model writes: a name that /output-style lists"),
  enabled_plugins: z
    .record(z.string(), z.boolean())
    .default({})
    .describe('Which installed plugins are on, as "plugin@marketplace" = true'),
};
