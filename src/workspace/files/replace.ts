import { withLf } from "../../platform/encoding.ts";
import { Failure } from "../../protocol/problem.ts";
import { plainPunctuation } from "./disk.ts";
import { adaptLines, findRuns, keepPunctuation, looseKey, nearestLines } from "./loose-match.ts";
import { REDACTION_MARKER } from "./markers.ts";
import { countLines } from "./pager.ts";
import { applySplices, type Splice } from "./splice.ts";

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

export interface Replaced {
  text: string;
  count: number;
  /** The match differed in spacing or punctuation. */
  loose: boolean;
}

const MATCHES_NAMED = 5;

/** Replaces text that occurs once, or everywhere with `replace_all`. Throws a `Failure` that says how to do better. */
export function replaceText(original: string, replacement: Replacement): Replaced {
  const [text, old, next] = [withLf(original), withLf(replacement.old_string), withLf(replacement.new_string)];
  if (old === "") {
    if (text === "") return { text: replacement.new_string, count: 1, loose: false };
    throw new Failure("old_string is empty, but the file has content.", {
      fix: "Give the text to replace. To insert, repeat a neighbouring line in both strings.",
    });
  }
  if (old === next) throw new Failure("old_string and new_string are the same.", { fix: "Send the changed text." });

  const exact = offsetsOf(text, old, replacement.replace_all ? old.length : 1);
  if (exact.length > 1 && !replacement.replace_all) throw ambiguous(exact.length, linesAt(text, exact));
  const splices = exact.map((start) => ({ start, end: start + old.length, text: next }));
  if (exact.length === 0) splices.push(punctuationMatch(text, old, next) ?? lineMatch(text, old, next));
  return { text: applySplices(original, splices), count: splices.length, loose: exact.length === 0 };
}

function offsetsOf(text: string, needle: string, step: number): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + step)) offsets.push(at);
  return offsets;
}

function linesAt(text: string, offsets: number[]): number[] {
  return offsets.slice(0, MATCHES_NAMED).map((offset) => countLines(text.slice(0, offset + 1)));
}

function ambiguous(
  count: number,
  lines: number[],
  fix = "Add surrounding lines to make it unique, or set replace_all.",
): Failure {
  const where = lines.slice(0, MATCHES_NAMED).join(", ") + (count > MATCHES_NAMED ? ", …" : "");
  return new Failure(`old_string matches ${count} places (lines ${where}).`, { fix });
}

function punctuationMatch(text: string, old: string, next: string): Splice | undefined {
  const [start, second] = offsetsOf(plainPunctuation(text), plainPunctuation(old), 1);
  if (start === undefined || second !== undefined) return undefined;
  const end = start + old.length;
  return { start, end, text: keepPunctuation(text.slice(start, end), old, next) };
}

function lineMatch(text: string, old: string, next: string): Splice {
  const lines = text.split("\n");
  const endsLine = old.endsWith("\n");
  const wanted = (endsLine ? old.slice(0, -1) : old).split("\n");
  const starts = old.trim() ? findRuns(lines.map(looseKey), wanted.map(looseKey)) : [];
  if (starts.length > 1) {
    const fix = "None matches exactly. Copy the file's own spacing and punctuation, or add surrounding lines.";
    throw ambiguous(
      starts.length,
      starts.map((start) => start + 1),
      fix,
    );
  }

  const [first] = starts;
  if (first !== undefined) {
    const actual = lines.slice(first, first + wanted.length);
    const keepsEnd = endsLine && next.endsWith("\n");
    const adapted = adaptLines(actual, wanted, (keepsEnd ? next.slice(0, -1) : next).split("\n"));
    const start = lines.slice(0, first).reduce((offset, line) => offset + line.length + 1, 0);
    const end = start + actual.join("\n").length + (endsLine && !keepsEnd ? 1 : 0);
    if (adapted) return { start, end: Math.min(end, text.length), text: adapted.join("\n") };
  }
  throw new Failure("old_string is not in the file.", {
    fix: old.match(REDACTION_MARKER)
      ? "A [REDACTED:…] marker stands for a secret that you cannot see. Match text beside it instead."
      : nearestLines(lines, wanted),
  });
}
