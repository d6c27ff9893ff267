import { BLANK, indent, type Line, type Span, spaces, spansText, spansWidth } from "./line.ts";
import { wrapWords } from "./wrap.ts";

export type Cell = Span[];
export type Alignment = "left" | "center" | "right";

export interface Table {
  header?: Cell[];
  rows: Cell[][];
  align?: (Alignment | undefined)[];
}

const GAP = 2;
/** Spaces, and the scripts that may wrap anywhere. */
const WORD_BREAK = /[\s\u2e80-\u9fff\uff00-\uffef]/;
const NARROWEST_WRAPPED = 6;

/** Columns under one rule, or `label: value` rows when the columns would split a word. */
export function tableLines({ header, rows, align = [] }: Table, width: number): Line[] {
  const widths = columnWidths(header ? [header, ...rows] : rows, width);
  if (!widths)
    return header && rows.length > 0 ? records(header, rows, width) : stacked(header ? [header] : rows, width);
  const body = rows.flatMap((row) => rowLines(row, widths, align));
  if (!header) return body;
  const bold = header.map((cell) => cell.map((span) => ({ ...span, bold: true })));
  const rule = widths.map((columns) => "─".repeat(columns)).join(" ".repeat(GAP));
  return [...rowLines(bold, widths, align), { spans: [{ text: rule, fg: "border" }] }, ...body];
}

/** Takes room from the widest columns first. */
function columnWidths(rows: Cell[][], width: number): number[] | undefined {
  const columns: { least: number; most: number }[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) {
      const text = spansText(cell);
      const column = columns[index] ?? { least: 1, most: 1 };
      column.most = Math.max(column.most, Bun.stringWidth(text));
      column.least = Math.max(column.least, Math.min(column.most, NARROWEST_WRAPPED));
      for (const word of text.split(WORD_BREAK)) column.least = Math.max(column.least, Bun.stringWidth(word));
      columns[index] = column;
    }
  }
  for (let cap = width; cap > 0; cap--) {
    const widths = columns.map(({ least, most }) => Math.max(least, Math.min(most, cap)));
    if (widths.reduce((sum, one) => sum + one + GAP, -GAP) <= width) return widths;
  }
  return undefined;
}

function rowLines(row: Cell[], widths: number[], align: (Alignment | undefined)[]): Line[] {
  const cells = widths.map((columns, index) => wrapWords(row[index] ?? [], columns));
  return Array.from({ length: Math.max(0, ...cells.map((cell) => cell.length)) }, (_, at) => {
    const spans: Span[] = [];
    let owed = 0;
    for (const [index, columns] of widths.entries()) {
      const part = cells[index]?.[at]?.spans ?? [];
      const spare = columns - spansWidth(part);
      const before = align[index] === "right" ? spare : align[index] === "center" ? Math.floor(spare / 2) : 0;
      if (part.length === 0) {
        owed += columns + GAP;
        continue;
      }
      spans.push(spaces(owed + before), ...part);
      owed = spare - before + GAP;
    }
    return { spans };
  });
}

function records(header: Cell[], rows: Cell[][], width: number): Line[] {
  return rows.flatMap((row, at) => [
    ...(at > 0 ? [BLANK] : []),
    ...row.flatMap((cell, index) => {
      const label = spansText(header[index] ?? []);
      return wrapWords(label ? [{ text: `${label}: `, fg: "dim" }, ...cell] : cell, width);
    }),
  ]);
}

/** Without a header, a row's first cell is its label. */
function stacked(rows: Cell[][], width: number): Line[] {
  return rows.flatMap(([label = [], ...values]) => [
    ...wrapWords(label, width),
    ...values.filter((cell) => spansText(cell)).flatMap((cell) => indent(wrapWords(cell, width - 2), [spaces(2)])),
  ]);
}
