import * as z from "zod";

export const memorySettings = {
  memory: z
    .strictObject({
      auto: z.boolean().default(true).describe("Let the model change the project's memories without asking"),
      scope: z.enum(["project", "user"]).default("project").describe("Where a memory goes when no scope is named"),
    })
    .prefault({}),
  learning: z
    .strictObject({
      enabled: z.boolean().default(true).describe("Propose lessons from what you deny, correct, undo and run"),
    })
    .prefault({}),
};
