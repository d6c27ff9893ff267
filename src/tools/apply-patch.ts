import * as z from "zod";
import type { Tool } from "../agent/tool.ts";
import { isObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";
import { parsePatch } from "../workspace/files/patch-format.ts";
import { defineEditor } from "./editor.ts";

const DESCRIPTION = `Add, change, move or delete files in one step. Read existing files first. If any part fails, nothing changes.
*** Begin Patch
*** Add File: new.txt
+each line
*** Update File: old.py
*** Move to: optional.py
@@ def optional_anchor():
 three lines of context
-removed
+added
*** Delete File: gone.txt
*** End Patch`;

export const applyPatchTool: Tool = defineEditor({
  name: "apply_patch",
  description: DESCRIPTION,
  // Codex calls the parameter `input`.
  schema: z.preprocess(
    (input) => (isObject(input) ? { patch: input.patch ?? input.input } : input),
    z.object({ patch: z.string() }),
  ),
  listed: (agent) => agent.settings.apply_patch_tool,
  paths: ({ patch }) => [
    ...new Set(parsePatch(patch).flatMap(({ path, moveTo }) => (moveTo ? [path, moveTo] : [path]))),
  ],
  async plan({ patch }, draft) {
    const { applyChunks, asText } = await import("../workspace/files/patch.ts");
    for (const { action, path, moveTo, chunks } of parsePatch(patch)) {
      if (action === "Add") {
        draft.rewrite(path, asText(chunks.flatMap((chunk) => chunk.next)));
        continue;
      }
      const { text, doubtful } = applyChunks(path, draft.text(path), chunks);
      draft.set(path, action === "Delete" ? undefined : text);
      if (doubtful) draft.flag("Part of the patch matched loosely or fits more than one place. Check the change:");
      if (!moveTo || moveTo === path) continue;
      if (draft.exists(moveTo))
        throw new Failure(`${moveTo} already exists.`, { fix: "Delete it first, or move elsewhere." });
      draft.move(path, moveTo);
    }
    return ({ filePath, structuredPatch, userModified }) => ({ filePath, structuredPatch, userModified });
  },
});
