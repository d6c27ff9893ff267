import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser/lib/esm/main.js";
import { withLf } from "../../platform/encoding.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { splitLines } from "./change.ts";
import { cellId, type Notebook, parseNotebook } from "./notebook.ts";
import { applySplices, type Splice } from "./splice.ts";

export interface CellEdit {
  new_source?: string;
  cell_id?: string;
  cell_type?: string;
  edit_mode?: "replace" | "insert" | "delete";
}

export interface EditedNotebook {
  text: string;
  id: string;
  type: string;
  language: string;
}

/** The first minor version whose cells have ids. */
const CELL_IDS_SINCE = 5;

/** Changes one cell. The rest is never serialized again, so its spacing, escapes and numbers stay as they are. */
export function editNotebook(original: string, edit: CellEdit): EditedNotebook {
  const { edit_mode: mode = "replace", cell_id, new_source } = edit;
  const text = withLf(original);
  const notebook = parseNotebook(text);
  const list = notebook && findNodeAtLocation(parseTree(text) as Node, ["cells"]);
  if (!notebook || !list) throw new Failure("The file is not a Jupyter notebook.", { fix: "Change it with Edit." });
  if (new_source === undefined && mode !== "delete") throw new Failure("new_source is missing.", { fix: "Add it." });

  const nodes = list.children ?? [];
  const index = mode === "insert" && !cell_id ? -1 : indexOfCell(notebook, cell_id);
  const old = notebook.cells[index];
  const type = edit.cell_type ?? (mode === "insert" ? undefined : old?.cell_type) ?? "code";
  const { gap, serialize } = layoutOf(text, list);
  let id = old ? cellId(old, index) : "";
  let splice: Splice;
  if (mode === "insert") {
    const hasIds = (notebook.nbformat_minor ?? 0) >= CELL_IDS_SINCE;
    id = hasIds ? crypto.randomUUID().slice(0, 8) : `cell-${index + 1}`;
    const cell = serialize(filled({ id: hasIds ? id : undefined, metadata: {} }, type, new_source ?? ""));
    const at = old ? endOf(nodes[index] as Node) : list.offset + 1;
    splice = { start: at, end: at, text: old ? `,${gap}${cell}` : `${gap}${cell}${nodes.length > 0 ? "," : ""}` };
  } else {
    const [previous, node, following] = [nodes[index - 1], nodes[index] as Node, nodes[index + 1]];
    splice = { start: node.offset, end: endOf(node), text: "" };
    if (mode === "replace") {
      splice.text = serialize(filled(JSON.parse(text.slice(splice.start, splice.end)), type, new_source ?? ""));
    } else if (following) splice.end = following.offset;
    else splice.start = previous ? endOf(previous) : list.offset + 1;
  }
  const language = notebook.metadata?.language_info?.name ?? "python";
  return { text: applySplices(original, [splice]), id, type, language };
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function indexOfCell({ cells }: Notebook, wanted: string | undefined): number {
  const ids = cells.map(cellId);
  const byId = ids.indexOf(wanted ?? "");
  const index = byId >= 0 ? byId : Number(/^cell-(\d+)$/.exec(wanted ?? "")?.[1]);
  if (index < cells.length) return index;
  throw new Failure(wanted ? `The notebook has no cell "${wanted}".` : "cell_id is missing.", {
    fix: cells.length > 0 ? `Use one of: ${ids.slice(0, 100).join(", ")}.` : "It has no cells: insert one.",
  });
}

/** The cell with new source. Its outputs go, since they came from the old. Keys are sorted, as Jupyter writes them. */
function filled(cell: JsonObject, type: string, source: string): JsonObject {
  const byType =
    type === "code"
      ? { execution_count: null, outputs: [], attachments: undefined }
      : { execution_count: undefined, outputs: undefined };
  const entries = Object.entries({ ...cell, ...byType, cell_type: type, source: splitLines(withLf(source)) });
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** How the file sets out its cells: the white space before each, and one cell in that style. */
function layoutOf(text: string, list: Node): { gap: string; serialize(cell: JsonObject): string } {
  const unit = /^\s*\{\n([ \t]*)/.exec(text)?.[1] ?? "";
  const first = list.children?.[0];
  const gap = first ? text.slice(list.offset + 1, first.offset) : unit && `\n${unit}${unit}`;
  const indent = gap.slice(gap.lastIndexOf("\n") + 1);
  return { gap, serialize: (cell) => JSON.stringify(cell, null, unit).replaceAll("\n", `\n${indent}`) };
}
