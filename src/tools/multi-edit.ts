import * as z from "zod";
import type { Tool } from "../agent/tool.ts";
import { Failure } from "../protocol/problem.ts";
import { replacementShape } from "./edit.ts";
import { defineEditor } from "./editor.ts";

export const multiEditTool: Tool = defineEditor({
  name: "MultiEdit",
  description: "Make several Edits to one file, each on the result of the one before. If any fails, none is made.",
  schema: z.object({ file_path: z.string(), edits: z.array(z.object(replacementShape)).min(1) }),
  paths: ({ file_path }) => [file_path],
  async plan({ file_path, edits }, draft) {
    // Opened first, so that a fault with the file is not blamed on an edit.
    draft.exists(file_path);
    for (const [index, edit] of edits.entries()) {
      try {
        draft.replace(file_path, edit);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        const { message, fix } = error.problem;
        throw new Failure(`Edit ${index + 1} of ${edits.length} failed, so none was made: ${message}`, { fix });
      }
    }
    return (outcome) => ({ ...outcome, edits });
  },
});
