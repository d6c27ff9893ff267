import assert from "node:assert/strict";
import { addedMarkers } from "../../../src/workspace/files/markers.ts";
import { parseNotebook } from "../../../src/workspace/files/notebook.ts";
import { editNotebook } from "../../../src/workspace/files/notebook-edit.ts";
import { readNotebook } from "../../../src/workspace/files/notebook-view.ts";
import { applyChunks } from "../../../src/workspace/files/patch.ts";
import { parsePatch } from "../../../src/workspace/files/patch-format.ts";
import { replaceText } from "../../../src/workspace/files/replace.ts";
import { mutateJson } from "../mutations.ts";
import { json, type Row } from "../row.ts";

const OLD = "  def f():\n    return “a”\n\n  x = 1";
const FILE = `first line\nclass A:\n${OLD}\nlast line\n`;

/** How a model changes files. */
export const EDIT_ROWS: Row[] = [
  {
    name: "patches",
    seeds: [
      `*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ class A:\n   def f():\n-    return "a"\n+    return 2\n\n   x = 1\n*** Add File: c\n+new\n*** Delete File: d\n*** End Patch`,
    ],
    check(input) {
      for (const { action, chunks } of parsePatch(input)) {
        if (action !== "Update") continue;
        assert(applyChunks("a", FILE, chunks).text.includes("first line\n"), "a line that it never names was lost");
      }
    },
  },
  {
    name: "loose matching, of what is sought",
    seeds: [OLD, 'def f():\n  return "a"', "\tx = 1 "],
    check(input) {
      const { text } = replaceText(FILE, { old_string: input, new_string: `${input} # new` });
      assert(text.includes("# new") && text.replace(/\s|# new/g, "").length === FILE.replace(/\s/g, "").length);
    },
  },
  {
    name: "loose matching, of the file",
    seeds: [FILE, FILE.replaceAll("\n", "\r\n")],
    check(input) {
      const { text } = replaceText(input, { old_string: 'def f():\n  return "a"', new_string: "def f():\n  return 2" });
      assert(text.startsWith(input.slice(0, input.indexOf("def")).trimEnd()), "text before the match changed");
    },
  },
  {
    name: "placeholders for left-out code",
    seeds: ["a\n  // ... rest of the code unchanged ...\n# [REDACTED:KEY]\n<!-- existing code -->"],
    check: (input) => [addedMarkers("", input), assert.deepEqual(addedMarkers(input, input), [])],
  },
  {
    name: "notebooks",
    seeds: json({
      nbformat: 4,
      nbformat_minor: 5,
      metadata: { language_info: { name: "python" } },
      cells: [
        { id: "a", cell_type: "markdown", source: "# Title", metadata: {} },
        {
          id: "b",
          cell_type: "code",
          source: ["x\n"],
          outputs: [{ text: ["1"] }, { data: { "text/plain": "2" } }, { ename: "E", traceback: ["t"] }],
        },
      ],
    }),
    mutate: mutateJson,
    async check(input, random) {
      await readNotebook("a.ipynb", input, {});
      const edit_mode = random.pick(["replace", "insert", "delete"] as const);
      const { text } = editNotebook(input, { edit_mode, cell_id: "b", cell_type: "code", new_source: "y" });
      assert(parseNotebook(text), "it is no longer a notebook");
    },
  },
];
