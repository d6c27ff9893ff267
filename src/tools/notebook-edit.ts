import * as z from "zod";
import type { Tool } from "../agent/tool.ts";
import { defineEditor } from "./editor.ts";

export const notebookEditTool: Tool = defineEditor({
  name: "NotebookEdit",
  description:
    "Replace (the default), insert or delete one cell of a Jupyter notebook that you have Read. An inserted cell goes after cell_id, or first without one.",
  schema: z.object({
    notebook_path: z.string(),
    new_source: z.string().optional(),
    cell_id: z.string().optional(),
    cell_type: z.enum(["code", "markdown"]).optional(),
    edit_mode: z.enum(["replace", "insert", "delete"]).optional(),
  }),
  paths: ({ notebook_path }) => [notebook_path],
  async plan({ notebook_path, ...edit }, draft) {
    const { editNotebook } = await import("../workspace/files/notebook-edit.ts");
    const { text, id, type, language } = editNotebook(draft.text(notebook_path), edit);
    draft.set(notebook_path, text);
    const { edit_mode = "replace", new_source = "" } = edit;
    if (edit_mode === "insert") draft.note(`The new cell's id is ${id}.`);
    return ({ filePath }) => ({
      notebook_path: filePath,
      new_source,
      cell_id: id,
      cell_type: type,
      language,
      edit_mode,
    });
  },
});
