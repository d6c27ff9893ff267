import { fitImage } from "../../platform/image.ts";
import { clipMiddle, plural } from "../../platform/text.ts";
import type { InputBlock } from "../../protocol/content.ts";
import { type Cell, type CellOutput, cellId, joined, parseNotebook } from "./notebook.ts";
import type { Range } from "./pager.ts";
import type { Reading } from "./read.ts";

const MAX_OUTPUT_BYTES = 4000;
const MAX_IMAGES = 4;

/** Cells with their outputs. The range counts cells. Undefined if the text is not a notebook. */
export async function readNotebook(filePath: string, text: string, range: Range): Promise<Reading | undefined> {
  const cells = parseNotebook(text)?.cells;
  if (!cells) return undefined;
  const first = (range.offset || 1) - 1;
  const content: InputBlock[] = [];
  const shown: { cell_id: string; cellType: string; source: string }[] = [];
  let room = range.maxBytes;
  let images = 0;
  for (const cell of cells.slice(first, range.limit ? first + range.limit : undefined)) {
    const id = cellId(cell, first + shown.length);
    const part = cellText(cell, id);
    room -= Buffer.byteLength(part) + 1;
    if (room < 0 && shown.length > 0) break;
    shown.push({ cell_id: id, cellType: cell.cell_type, source: joined(cell.source) });
    content.push({ type: "text", text: clipMiddle(part, range.maxBytes) });
    for (const { data } of cell.outputs ?? []) {
      const base64 = data?.["image/png"] ?? data?.["image/jpeg"];
      if (!base64) continue;
      const image =
        images++ < MAX_IMAGES ? await fitImage(Buffer.from(joined(base64), "base64")).catch(() => {}) : undefined;
      content.push(image?.block ?? { type: "text", text: "[An image output is not shown.]" });
    }
  }
  const next = first + shown.length;
  if (next < cells.length || shown.length === 0) {
    const way = next < cells.length ? ` Continue with offset ${next + 1}.` : "";
    content.push({ type: "text", text: `[The notebook has ${plural(cells.length, "cell")}.${way}]` });
  }
  return {
    content,
    summary: plural(shown.length, "cell"),
    data: { type: "notebook", file: { filePath, cells: shown } },
  };
}

function cellText(cell: Cell, id: string): string {
  const output = Bun.stripANSI((cell.outputs ?? []).map(outputText).join("\n")).trim();
  const source = `<cell id="${id}" type="${cell.cell_type}">\n${joined(cell.source)}\n</cell>`;
  return output ? `${source}\n<output>\n${clipMiddle(output, MAX_OUTPUT_BYTES)}\n</output>` : source;
}

function outputText({ text, data, ename, evalue, traceback }: CellOutput): string {
  if (ename !== undefined) return traceback?.join("\n") || `${ename}: ${evalue}`;
  return joined(text ?? data?.["text/plain"]);
}
