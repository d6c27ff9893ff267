import { structuredPatch } from "diff";
import { clipMiddle } from "../../platform/text.ts";
import type { FileChange, Hunk } from "../../protocol/view.ts";
import { countLines } from "./pager.ts";

const CONTEXT_LINES = 2;
const DIFF_TIMEOUT_MS = 100;
const MAX_HUNK_CHARS = 300_000;
const MAX_DIFF_TEXT_BYTES = 4000;

/** Lines with their endings. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Compares two versions of a file, of which `undefined` is "no file". Takes bounded time, however much differs. */
export function fileChange(path: string, before: string | undefined, after: string | undefined): FileChange {
  const kind = before === undefined ? "created" : after === undefined ? "deleted" : "modified";
  const { linesAbove, old, next } = differingPart(before ?? "", after ?? "");
  const options = { context: CONTEXT_LINES, timeout: DIFF_TIMEOUT_MS };
  const patch = old && next ? structuredPatch("", "", old, next, undefined, undefined, options) : undefined;
  const hunks = patch?.hunks ?? wholeHunk(old, next);

  const change: FileChange = { path, kind, ...lineCounts(hunks), hunks: [] };
  const chars = hunks.flatMap(({ lines }) => lines).reduce((sum, line) => sum + line.length, 0);
  if (chars > MAX_HUNK_CHARS) return patch ? change : { ...change, ...unmatchedLines(old, next) };
  change.hunks = hunks.map((hunk) => ({
    ...hunk,
    oldStart: hunk.oldStart + linesAbove,
    newStart: hunk.newStart + linesAbove,
    lines: hunk.lines.map((line) => line.replace(/\r$/, "")),
  }));
  return change;
}

export function lineCounts(hunks: Hunk[]): Pick<FileChange, "added" | "removed"> {
  const counts = { added: 0, removed: 0 };
  for (const line of hunks.flatMap(({ lines }) => lines)) {
    if (line[0] === "+") counts.added++;
    if (line[0] === "-") counts.removed++;
  }
  return counts;
}

/** A change as a short unified diff, for a model. */
export function hunksText({ hunks }: FileChange): string {
  const text = hunks.map(({ newStart, lines }) => `@@ line ${newStart}\n${lines.join("\n")}`).join("\n");
  return clipMiddle(text, MAX_DIFF_TEXT_BYTES);
}

/** Drops the whole lines that both texts start and end with, but for context, so a small edit costs little. */
function differingPart(before: string, after: string): { linesAbove: number; old: string; next: string } {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before.charCodeAt(head) === after.charCodeAt(head)) head++;
  let tail = 0;
  while (
    tail < shorter - head &&
    before.charCodeAt(before.length - 1 - tail) === after.charCodeAt(after.length - 1 - tail)
  )
    tail++;

  let start = head + 1;
  let end = before.length - tail;
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    start = start < 2 ? 0 : before.lastIndexOf("\n", start - 2) + 1;
    end = before.indexOf("\n", end) + 1 || before.length;
  }
  return {
    linesAbove: countLines(before.slice(0, start)),
    old: before.slice(start, end),
    next: after.slice(start, end + after.length - before.length),
  };
}

/** Everything out and everything in: true, if not the shortest way to say it. */
function wholeHunk(old: string, next: string): Hunk[] {
  const marked = (text: string, mark: string): string[] =>
    splitLines(text).map((line) => mark + line.replace(/\n$/, ""));
  const [removed, added] = [marked(old, "-"), marked(next, "+")];
  if (old === next) return [];
  return [{ oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: removed.concat(added) }];
}

/** Counts without regard to order, which is linear and is exact unless lines were moved. */
function unmatchedLines(old: string, next: string): Pick<FileChange, "added" | "removed"> {
  const balance = new Map<string, number>();
  for (const line of splitLines(old)) balance.set(line, (balance.get(line) ?? 0) - 1);
  for (const line of splitLines(next)) balance.set(line, (balance.get(line) ?? 0) + 1);
  const counts = { added: 0, removed: 0 };
  for (const count of balance.values()) counts[count > 0 ? "added" : "removed"] += Math.abs(count);
  return counts;
}
