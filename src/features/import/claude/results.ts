import * as z from "zod";
import { relativeIfInside } from "../../../platform/paths.ts";
import type { ToolCategory } from "../../../protocol/call.ts";
import { type CallBlock, toBlocks } from "../../../protocol/content.ts";
import type { ResultMessage } from "../../../protocol/entry.ts";
import type { FileChange } from "../../../protocol/view.ts";
import { lineCounts } from "../../../workspace/files/change.ts";
import { hunkSchema } from "../schema.ts";
import { type Block, type Row, resultText } from "./rows.ts";

/** A tool_result block and the row that holds it. */
export interface Answer {
  row: Row;
  block: Block;
}

const CATEGORIES = new Map<string, ToolCategory>([
  ["Read", "read"],
  ["Grep", "search"],
  ["Glob", "search"],
  ["Edit", "edit"],
  ["MultiEdit", "edit"],
  ["Write", "edit"],
  ["NotebookEdit", "edit"],
  ["Bash", "shell"],
]);
const LABEL_FIELDS = ["command", "file_path", "notebook_path", "pattern", "url", "query", "description"];
const patchSchema = z.object({ structuredPatch: z.array(hunkSchema).min(1) });

export function toResult({ id, name, input }: CallBlock, { row, block }: Answer): ResultMessage {
  const subject = LABEL_FIELDS.map((field) => input[field]).find((value) => typeof value === "string") ?? "";
  const category = CATEGORIES.get(name) ?? "other";
  const label = row.cwd && category !== "shell" ? relativeIfInside(row.cwd, subject) : subject;
  const change = category === "edit" ? changeIn(row, label) : undefined;
  return {
    kind: "result",
    callId: id,
    name,
    label,
    category,
    content: toBlocks(resultText(block)),
    status: block.is_error ? "failed" : "ok",
    durationMs: 0,
    display: change && { changes: [change] },
  };
}

function changeIn({ toolUseResult }: Row, path: string): FileChange | undefined {
  const hunks = patchSchema.safeParse(toolUseResult).data?.structuredPatch;
  return hunks && { path, kind: "modified", ...lineCounts(hunks), hunks };
}
