import { diffArrays, diffChars } from "diff";
import { distance } from "fastest-levenshtein";
import { plainPunctuation } from "./disk.ts";
import { numbered } from "./pager.ts";
import { ALIGN_OPTIONS } from "./splice.ts";

const NEAREST_LINES_SHOWN = 20;
const NEAREST_LINES_COMPARED = 50_000;
const NEAREST_LINE_CHARS = 200;

/** A line without the differences that are forgiven: spacing and typographic punctuation. */
export function looseKey(line: string): string {
  return plainPunctuation(line).trim().replace(/\s+/g, " ");
}

/** Where the run of lines `wanted` starts in `lines`, each time. Linear, by searching the joined text. */
export function findRuns(lines: readonly string[], wanted: readonly string[]): number[] {
  const [text, needle] = [`\n${lines.join("\n")}\n`, `\n${wanted.join("\n")}\n`];
  const starts: number[] = [];
  let [line, lineOffset] = [0, 0];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + 1)) {
    while (lineOffset < at) lineOffset += (lines[line++]?.length ?? 0) + 1;
    starts.push(line);
  }
  return starts;
}

/** Turns `old` into `next`, taking what they share from `actual`: the file's own spelling of `old`, of equal length. */
export function keepPunctuation(actual: string, old: string, next: string): string {
  const parts = actual === old ? undefined : diffChars(old, next, ALIGN_OPTIONS);
  if (!parts) return next;
  let result = "";
  let at = 0;
  for (const { added, removed, value } of parts) {
    if (!removed) result += added ? value : actual.slice(at, at + value.length);
    if (!added) at += value.length;
  }
  return result;
}

/**
 * The new lines for a loose match, where `actual` is what the file has for `old`. Lines that stay are the file's own,
 * and the others get its indentation. Undefined when that would be a guess.
 */
export function adaptLines(actual: string[], old: string[], next: string[]): string[] | undefined {
  const reindent = indentTranslator(actual, old);
  const parts = diffArrays(old, next, ALIGN_OPTIONS);
  if (!reindent || !parts) return undefined;
  const result: string[] = [];
  let index = 0;
  let replaced = 0;
  for (const { added, removed, value } of parts) {
    if (!added) replaced = removed ? index : index + value.length;
    for (const line of value) {
      if (!added) {
        if (!removed) result.push(actual[index] ?? line);
        index++;
        continue;
      }
      const indent = line.trim() ? reindent(indentOf(line)) : "";
      if (indent === undefined) return undefined;
      const [was, sent] = replaced < index ? [actual[replaced]?.trim(), old[replaced++]?.trim()] : [];
      const body = line.trimStart();
      result.push(indent + (was && sent && was.length === sent.length ? keepPunctuation(was, sent, body) : body));
    }
  }
  return result;
}

function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

/** Maps the model's indentation to the file's. Undefined when the two differ in shape, not just in style. */
function indentTranslator(actual: string[], old: string[]): ((indent: string) => string | undefined) | undefined {
  const known = new Map<string, string>();
  for (const [index, line] of old.entries()) {
    if (!line.trim()) continue;
    const [sent, real] = [indentOf(line), indentOf(actual[index] ?? "")];
    if ((known.get(sent) ?? real) !== real) return undefined;
    known.set(sent, real);
  }
  const pairs = [...known].sort(([a], [b]) => a.length - b.length);
  if (pairs.every(([sent, real]) => sent === real)) return (indent) => indent;
  if (pairs.some(([, real], index) => real.length <= (pairs[index - 1]?.[1].length ?? -1))) return undefined;

  const [lowSent = "", lowReal = ""] = pairs[0] ?? [];
  const [highSent = "", highReal = ""] = pairs.at(-1) ?? [];
  const unit = highReal[0] ?? highSent[0] ?? " ";
  const oneLevelScale = lowSent && lowSent[0] !== unit ? lowReal.length / lowSent.length : 1;
  const scale =
    pairs.length > 1 ? (highReal.length - lowReal.length) / (highSent.length - lowSent.length) : oneLevelScale;
  return (indent) => {
    if (known.has(indent)) return known.get(indent);
    if (indent && indent[0] !== (highSent[0] ?? unit)) return undefined;
    const width = lowReal.length + (indent.length - lowSent.length) * scale;
    return Number.isInteger(width) && width >= 0 ? unit.repeat(width) : undefined;
  };
}

/** Advice for text that was not found: the lines that it most likely meant, where there are any. */
export function nearestLines(lines: readonly string[], wanted: readonly string[]): string {
  const shortKey = (line: string): string => looseKey(line.slice(0, NEAREST_LINE_CHARS));
  const keys = lines.slice(0, NEAREST_LINES_COMPARED).map(shortKey);
  const wantedKeys = wanted.map(shortKey);
  const start = bestOverlap(keys, wantedKeys) ?? mostAlike(keys, wantedKeys);
  if (start === undefined) return "Read the file again and copy the text exactly, without line numbers.";
  const from = Math.max(start - 1, 0);
  const shown = lines
    .slice(from, from + Math.min(wanted.length + 2, NEAREST_LINES_SHOWN))
    .map((line) => (line.length > NEAREST_LINE_CHARS * 2 ? `${line.slice(0, NEAREST_LINE_CHARS * 2)}[…]` : line));
  return `The nearest lines are these. Copy the text exactly, without line numbers:\n${numbered(shown, from + 1)}`;
}

function bestOverlap(keys: string[], wanted: string[]): number | undefined {
  const positions = new Map(wanted.map((key, index) => [key, index]));
  const votes = new Map<number, number>();
  let best: number | undefined;
  for (const [line, key] of keys.entries()) {
    const position = positions.get(key);
    if (position === undefined || !/\w/.test(key)) continue;
    const start = line - position;
    const score = (votes.get(start) ?? 0) + key.length;
    votes.set(start, score);
    if (best === undefined || score > (votes.get(best) ?? 0)) best = start;
  }
  return best;
}

function mostAlike(keys: string[], wanted: string[]): number | undefined {
  const longest = wanted.reduce((a, b) => (b.length > a.length ? b : a), "");
  let best: number | undefined;
  let least = longest.length / 2;
  for (const [line, key] of keys.entries()) {
    const apart = distance(key, longest) - Math.max(key.length - longest.length, 0) * 0.8;
    if (apart < least) [best, least] = [line - wanted.indexOf(longest), apart];
  }
  return best;
}
