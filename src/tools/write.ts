import * as z from "zod";
import type { Tool } from "../agent/tool.ts";
import { defineEditor } from "./editor.ts";

export const writeTool: Tool = defineEditor({
  name: "Write",
  description:
    "Create a file, with any missing folders, or replace all of one that you have Read. To change part of a file, use Edit.",
  schema: z.object({ file_path: z.string(), content: z.string() }),
  paths: ({ file_path }) => [file_path],
  async plan({ file_path, content }, draft) {
    const type = draft.exists(file_path) ? "update" : "create";
    draft.rewrite(file_path, content);
    return (outcome) => ({ type, content, ...outcome });
  },
});
