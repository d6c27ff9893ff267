import * as z from "zod";

const lines = z.union([z.string(), z.array(z.string())]);

const outputSchema = z.object({
  text: lines.optional(),
  data: z.record(z.string(), z.unknown()).optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  traceback: z.array(z.string()).optional(),
});

const cellSchema = z.object({
  id: z.string().optional(),
  cell_type: z.string(),
  source: lines,
  outputs: z.array(outputSchema).optional(),
});

const notebookSchema = z.object({
  cells: z.array(cellSchema),
  nbformat_minor: z.number().optional(),
  metadata: z.object({ language_info: z.object({ name: z.string().optional() }).optional() }).optional(),
});

export type Notebook = z.output<typeof notebookSchema>;
export type Cell = z.output<typeof cellSchema>;
export type CellOutput = z.output<typeof outputSchema>;

/** Undefined unless the text is a Jupyter notebook of format 4. */
export function parseNotebook(text: string): Notebook | undefined {
  try {
    return notebookSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Notebooks store text as one string or as a list of lines. */
export function joined(text: unknown): string {
  return [text].flat().join("");
}

/** Cells have no ids before format 4.5, so those go by position. */
export function cellId(cell: Cell, index: number): string {
  return cell.id ?? `cell-${index}`;
}
