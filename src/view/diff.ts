import { basename } from "node:path";
import type { FileChange } from "../protocol/view.ts";
import type { Canvas } from "./canvas.ts";
import { revealed } from "./code.ts";
import { lineTotals, type Row, runsOf, wordsOf } from "./diff-rows.ts";
import { fileLink, OUTCOME_COLUMN, phrase } from "./format.ts";
import { BLANK, indent, type Line, type Span, sliceSpans, spaces, spansWidth } from "./line.ts";
import { cleanLine, spread, wrapCode } from "./wrap.ts";

const NUMBERED_FROM_WIDTH = 24;

const LOOKS = {
  " ": { fg: "dim" },
  "+": { fg: "diff_add", bg: "diff_add_bg" },
  "-": { fg: "diff_remove", bg: "diff_remove_bg" },
} as const;

/** "+3 -1", leaving out a side that is zero. */
export function changeCounts(files: readonly Pick<FileChange, "added" | "removed">[]): Span[] {
  const { added, removed } = lineTotals(files);
  const spans: Span[] = added > 0 ? [{ text: `+${added}`, fg: "diff_add" }] : [];
  return removed > 0 ? [...spans, { text: `${added > 0 ? " " : ""}-${removed}`, fg: "diff_remove" }] : spans;
}

/** Where counts and bands end: in the same column as the outcomes of calls, however deep the diff is indented. */
function edgeOf({ width, inset = 0 }: Canvas): number {
  return Math.min(width, OUTCOME_COLUMN - inset);
}

export function fileHeading(file: FileChange, canvas: Canvas): Line {
  const { root } = canvas;
  const name = [phrase(file.path, { bold: true, link: root && fileLink(root, file.path) })];
  if (file.kind !== "modified") name.push({ text: ` ${file.kind}`, fg: "dim" });
  return { spans: spread(name, changeCounts([file]), edgeOf(canvas)) };
}

export function diffLines(files: readonly FileChange[], canvas: Canvas): Line[] {
  return files.flatMap((file, index) => [
    ...(index > 0 ? [BLANK] : []),
    fileHeading(file, canvas),
    ...hunkLines(file, canvas).lines,
  ]);
}

export function firstChangedLine({ hunks: [hunk] }: FileChange): number | undefined {
  return hunk && Math.max(1, hunk.newStart + hunk.lines.findIndex((line) => line[0] !== " "));
}

/** A file's changes in at most `maxRows` rows. `hidden` counts the lines that did not wholly fit. */
export function hunkLines(file: FileChange, canvas: Canvas, maxRows = Infinity): { lines: Line[]; hidden: number } {
  const runs = file.hunks.flatMap(runsOf);
  const digits = String(
    Math.max(0, ...runs.slice(-1).map((run) => run.reduce((top, row) => Math.max(top, row.number), 0))),
  ).length;
  const lines: Line[] = [];
  let hidden = runs.reduce((sum, run) => sum + run.length, 0);
  for (const [index, run] of runs.entries()) {
    if (index > 0 && lines.length < maxRows)
      lines.push({ spans: [{ text: "⋮".padStart(digits), fg: "info" }], gutter: digits });
    const colors = syntaxOf(run.slice(0, Math.max(0, maxRows - lines.length)), file.path, canvas);
    for (const row of run) {
      if (lines.length >= maxRows) return { lines, hidden };
      for (const line of rowLines(row, colors.get(row), digits, canvas)) lines.push(line);
      if (lines.length <= maxRows) hidden--;
      else lines.length = maxRows;
    }
  }
  return { lines, hidden };
}

/** The syntax colours of the added rows that have them yet. Context stays dim, and what is removed stays red. */
function syntaxOf(rows: Row[], path: string, { highlighter, color }: Canvas): Map<Row, Span[] | undefined> {
  const after = rows.slice(0, rows.findLastIndex(({ sign }) => sign === "+") + 1).filter(({ sign }) => sign !== "-");
  if (color === false || after.length === 0) return new Map();
  const language = basename(path).split(".").pop() ?? "";
  const colored = highlighter?.highlight(language, after.map(shownText));
  return new Map(after.map((row, index) => [row, row.sign === "+" ? colored?.[index] : undefined]));
}

function shownText({ text }: Row): string {
  return cleanLine(revealed(text));
}

/** The same text, with the marks of `words` and the colours of `syntax`. */
function overlay(words: Span[], syntax: Span[] | undefined): Span[] {
  if (!syntax) return words;
  let end = 0;
  return words.flatMap((word) => {
    end += word.text.length;
    return sliceSpans(syntax, end - word.text.length, end).map(({ text, fg = word.fg }) => ({ ...word, text, fg }));
  });
}

function rowLines(row: Row, syntax: Span[] | undefined, digits: number, canvas: Canvas): Line[] {
  const look = LOOKS[row.sign];
  const bg = "bg" in look ? look.bg : undefined;
  const number = canvas.width < NUMBERED_FROM_WIDTH ? "" : `${String(row.number).padStart(digits)} `;
  const gutter: Span[] = [
    { text: number, fg: "faint", bg },
    { ...look, text: `${row.sign} ` },
  ];
  const columns = spansWidth(gutter);
  const lines = indent(wrapCode(overlay(wordSpans(row, canvas), syntax), canvas.width - columns), gutter);
  if (!bg || canvas.color === false) return lines;
  const band = edgeOf(canvas);
  return lines.map((line) => {
    // Padding inside a wrapped line would be copied with it.
    const fill = line === lines.at(-1) ? [spaces(band - spansWidth(line.spans))] : [];
    return { ...line, spans: [...line.spans, ...fill].map((span) => (span.bg ? span : { ...span, bg })) };
  });
}

function wordSpans(row: Row, { color }: Canvas): Span[] {
  const look = LOOKS[row.sign];
  const bg = row.sign === "+" ? "diff_add_word_bg" : "diff_remove_word_bg";
  const marked = { ...look, bg, bold: true, inverse: color === false } as const;
  return wordsOf(row, shownText).map(({ text, changed }) => ({ ...(changed ? marked : look), text }));
}
