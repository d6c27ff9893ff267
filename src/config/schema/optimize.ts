import * as z from "zod";

export const optimizeSettings = {
  optimize: z
    .strictObject({
      concise_prose: z.boolean().default(false).describe("Ask the model for brief prose"),
      quiet: z.boolean().default(false).describe("No narration, one short summary, and a view without the steps"),
      provenance: z.boolean().default(false).describe("Flag numbers and names in an answer that no tool output holds"),
    })
    .prefault({}),
};
