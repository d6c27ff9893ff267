import * as z from "zod";

export const ideSettings = {
  ide: z
    .strictObject({
      connect: z
        .enum(["terminal", "always", "never"])
        .default("terminal")
        .describe("Connect on start: in an editor's own terminal, to any editor that has the project open, or never"),
      diffs: z.boolean().default(true).describe("Open an edit's approval as a diff in the connected editor"),
      diagnostics: z.boolean().default(true).describe("Tell the model of the editor's new errors after its edits"),
    })
    .prefault({}),
};
