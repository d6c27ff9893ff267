import * as z from "zod";
import type { Tool } from "../agent/tool.ts";
import { defineEditor } from "./editor.ts";

export const replacementShape = { old_string: z.string(), new_string: z.string(), replace_all: z.boolean().optional() };

export const editTool: Tool = defineEditor({
  name: "Edit",
  description:
    "Replace text in a file that you have Read. Copy old_string exactly, without line numbers. It must match one place, unless replace_all is set. An empty old_string creates a file.",
  schema: z.object({ file_path: z.string(), ...replacementShape }),
  paths: ({ file_path }) => [file_path],
  async plan({ file_path, ...edit }, draft) {
    draft.replace(file_path, edit);
    const { old_string: oldString, new_string: newString, replace_all: replaceAll = false } = edit;
    return (outcome) => ({ ...outcome, oldString, newString, replaceAll });
  },
});
