import * as z from "zod";

export const extensionSettings = {
  output_style: z.string().optional().describe("How the model writes: a name that /output-style lists"),
  enabled_plugins: z
    .record(z.string(), z.boolean())
    .default({})
    .describe('Which installed plugins are on, as "plugin@marketplace" = true'),
  marketplaces: z
    .record(z.string(), z.looseObject({ source: z.looseObject({}) }))
    .default({})
    .describe("Marketplaces by name, each with a source, to fetch when one of their plugins is first installed"),
};
