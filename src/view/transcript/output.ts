import { plural } from "../../platform/text.ts";
import { OUTCOME_COLUMN } from "../format.ts";
import { indent, type Line, type Span, spaces, spansWidth } from "../line.ts";
import { cleanLine, expandTabs, spread, truncate, wrapCode } from "../wrap.ts";

const FAILURE_ROWS = 6;
const FEWEST_FAILURE_ROWS = 3;
const ERROR_LINE =
  /error\b|exception\b|\b(fail(s|ed|ure)?|panic(ked)?|fatal|assert\w*|expected|received|not found|denied|no such)\b|^E {2}|[✗✕✘]/i;
const HARMLESS_LINE =
  /\b(0|no) (fail|error)|^\s*(✓|✔|ok\b|\(pass\))|\b(PASSED|PASS)\b|^[\s=_-]*(FAILURES|ERRORS)[\s=_-]*$/;
/** The most lines that an expanded block shows. */
const MOST_LINES = 2000;
const SCANNED_CHARS = 400;

export function splitOutput(text: string): string[] {
  const body = text.replace(/^\s*\n/, "").trimEnd();
  return body ? body.split("\n") : [];
}

/** A progress meter redraws its line after a carriage return: only the last state counts. */
function shown(line: string): string {
  const ended = line.trimEnd();
  return cleanLine(ended.slice(ended.lastIndexOf("\r") + 1));
}

export function lastLines(lines: readonly string[], count: number): string[] {
  return lines.filter((line) => line.trim()).slice(-count);
}

/** The lines that best explain a failure, in their own order: errors, and the last word. */
export function failureLines(all: readonly string[]): string[] {
  const lines = all.filter((line) => line.trim());
  if (lines.length <= FAILURE_ROWS) return lines;
  const picked = new Set([lines.length - 1]);
  for (const [index, line] of lines.entries()) {
    const start = cleanLine(line.slice(0, SCANNED_CHARS));
    if (picked.size < FAILURE_ROWS && ERROR_LINE.test(start) && !HARMLESS_LINE.test(start)) picked.add(index);
  }
  const wanted = picked.size === 1 ? FAILURE_ROWS : FEWEST_FAILURE_ROWS;
  for (let index = lines.length - 2; picked.size < wanted; index--) picked.add(index);
  return lines.filter((_, index) => picked.has(index));
}

/** One row for each line. */
export function previewRows(lines: readonly string[], width: number, markErrors = false): Line[] {
  const texts = lines.map((line) => expandTabs(shown(line)));
  const margin = Math.min(...texts.map((text) => text.search(/\S|$/)));
  return texts.map((text) => {
    const erring = markErrors && ERROR_LINE.test(text) && !HARMLESS_LINE.test(text);
    return { spans: truncate([{ text: text.slice(margin), fg: erring ? undefined : "dim" }], width) };
  });
}

export function fullRows(lines: readonly string[], width: number): Line[] {
  const rows = (part: readonly string[]): Line[] =>
    part.flatMap((line) => wrapCode([{ text: shown(line), fg: "dim" }], width));
  if (lines.length <= MOST_LINES) return rows(lines);
  const gap = truncate([{ text: `… ${lines.length - MOST_LINES} lines left out`, fg: "faint" }], width);
  return [...rows(lines.slice(0, MOST_LINES / 2)), { spans: gap }, ...rows(lines.slice(-MOST_LINES / 2))];
}

export function foldNote(hidden: number, noun = "line"): Span {
  return { text: `+${plural(hidden, noun)}, ctrl+o`, fg: "faint" };
}

/** Adds a fold's count, at the end of the last row if there is room. `margin` is how far in the rows will stand. */
export function folded(rows: Line[], hidden: number, width: number, margin: number, noun?: string): Line[] {
  if (hidden <= 0) return rows;
  const note = [foldNote(hidden, noun)];
  const last = rows.at(-1);
  const columns = Math.min(width, OUTCOME_COLUMN - margin);
  if (!last || spansWidth([...last.spans, ...note]) + 2 > columns) return [...rows, { spans: truncate(note, width) }];
  return [...rows.slice(0, -1), { ...last, spans: spread(last.spans, note, columns) }];
}

export const OUTPUT_MARGIN = 4;

export function underCall(rows: readonly Line[]): Line[] {
  return indent(rows, [spaces(2), { text: "↳ ", fg: "faint" }]);
}
