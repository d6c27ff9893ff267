import { diffWordsWithSpace } from "diff";
import type { FileChange, Hunk } from "../protocol/view.ts";

export interface Row {
  sign: " " | "+" | "-";
  number: number;
  text: string;
  /** The line that this one replaces, or is replaced by. */
  partner?: Row;
}

const CONTEXT = 2;
/** Lines that differ by more than this are simply different, and no word is marked. */
const MOST_WORD_EDITS = 24;
const LONGEST_COMPARED = 1000;
const LEAST_SHARED = 0.35;

type LineCounts = Pick<FileChange, "added" | "removed">;

export function lineTotals(files: readonly LineCounts[]): LineCounts {
  const added = files.reduce((sum, file) => sum + file.added, 0);
  const removed = files.reduce((sum, file) => sum + file.removed, 0);
  return { added, removed };
}

/** A hunk's rows, split wherever more context lies between changes than is shown. */
export function runsOf({ lines, oldStart, newStart }: Hunk): Row[][] {
  const rows: Row[] = [];
  let [before, after] = [oldStart, newStart];
  let removed: Row[] = [];
  let paired = 0;
  for (const line of lines) {
    const sign = line[0] ?? " ";
    if (sign !== " " && sign !== "+" && sign !== "-") continue;
    const row: Row = { sign, number: sign === "-" ? before : after, text: line.slice(1) };
    if (sign !== "+") before++;
    if (sign !== "-") after++;
    if (sign === "+") {
      row.partner = removed[paired++];
      if (row.partner) row.partner.partner = row;
    } else {
      if (rows.at(-1)?.sign !== "-" || sign === " ") [removed, paired] = [[], 0];
      if (sign === "-") removed.push(row);
    }
    rows.push(row);
  }
  const runs: Row[][] = [[]];
  for (const [index, row] of rows.entries()) {
    const near = rows.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(({ sign }) => sign !== " ");
    if (near) runs.at(-1)?.push(row);
    else if (runs.at(-1)?.length) runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

/** A row's text as `shown` gives it, in parts, with those that differ from its partner's marked. */
export function wordsOf(row: Row, shown: (row: Row) => string): { text: string; changed: boolean }[] {
  const { sign, text, partner } = row;
  const own = shown(row);
  const whole = [{ text: own, changed: false }];
  if (!partner || Math.max(text.length, partner.text.length) > LONGEST_COMPARED) return whole;
  const other = shown(partner);
  const [before, after] = sign === "+" ? [other, own] : [own, other];
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_WORD_EDITS }) ?? [];
  const shared = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.trim().length), 0);
  if (parts.length === 0 || shared < LEAST_SHARED * Math.min(before.trim().length, after.trim().length)) return whole;

  const mine = parts.filter((part) => !(sign === "+" ? part.removed : part.added));
  const changed = (index: number): boolean => !!(mine[index]?.added || mine[index]?.removed);
  return mine.map(({ value }, index) => ({
    text: value,
    changed: changed(index) || (value === " " && changed(index - 1) && changed(index + 1)),
  }));
}
