import { withLf } from "../../platform/encoding.ts";
import { Failure } from "../../protocol/problem.ts";
import { LineIndex } from "./line-index.ts";
import { adaptLines, looseKey, nearestLines } from "./loose-match.ts";
import type { Chunk } from "./patch-format.ts";
import { applySplices, type Splice } from "./splice.ts";

export interface Patched {
  text: string;
  /** A chunk matched loosely, or would also have fitted further down. */
  doubtful: boolean;
}

export function asText(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}

/** Applies each chunk at the first place that it fits below the chunk before. */
export function applyChunks(name: string, original: string, chunks: Chunk[]): Patched {
  // Chunks deal in whole lines, so a last line without an ending is lent one.
  const lent = original === "" || original.endsWith("\n") ? "" : original.includes("\r\n") ? "\r\n" : "\n";
  const lines = withLf(original + lent)
    .split("\n")
    .slice(0, -1);
  const offsets = [0];
  for (const line of lines) offsets.push((offsets.at(-1) ?? 0) + line.length + 1);
  const index = new LineIndex(lines);
  let keys: LineIndex | undefined;
  const loose = (): LineIndex => (keys ??= new LineIndex(lines.map(looseKey)));
  const notFound = (wanted: string[]): Failure =>
    new Failure(
      `The patch was not applied: ${name} lacks these lines, or not in this order:\n${asText(wanted).trimEnd()}`,
      {
        fix: nearestLines(lines, wanted),
      },
    );

  const splices: Splice[] = [];
  let cursor = 0;
  let doubtful = false;
  for (const { anchors, old, next, atEnd } of chunks) {
    let from = cursor;
    for (const anchor of anchors) {
      const found = findAnchor(loose(), looseKey(anchor), from);
      if (found < 0) throw notFound([anchor]);
      from = found + 1;
    }
    if (old.length === 0) {
      const at = offsets[anchors.length > 0 && !atEnd ? from : lines.length] ?? 0;
      splices.push({ start: at, end: at, text: asText(next) });
      continue;
    }
    // The chunk may start with the anchor's own line.
    if (anchors.length > 0 && looseKey(old[0] ?? "") === loose().lines[from - 1]) from--;
    if (atEnd) from = Math.max(from, lines.length - old.length);

    const exact = index.find(old, from);
    const start = exact >= 0 ? exact : loose().find(old.map(looseKey), from);
    cursor = start + old.length;
    const replacement = exact >= 0 ? next : start >= 0 && adaptLines(lines.slice(start, cursor), old, next);
    if (!replacement) throw notFound(old);
    doubtful ||= exact < 0 || (anchors.length === 0 && index.find(old, cursor) >= 0);
    splices.push({ start: offsets[start] ?? 0, end: offsets[cursor] ?? 0, text: asText(replacement) });
  }

  splices.sort((a, b) => a.start - b.start || a.end - b.end);
  if (splices.some(({ start }, at) => start < (splices[at - 1]?.end ?? 0))) {
    throw new Failure(`The patch was not applied: its changes to ${name} overlap.`, { fix: "Merge them into one." });
  }
  const text = applySplices(original + lent, splices);
  return { text: lent ? text.replace(/\r?\n$/, "") : text, doubtful };
}

function findAnchor(keys: LineIndex, anchor: string, from: number): number {
  const whole = keys.find([anchor], from);
  if (whole >= 0) return whole;
  for (let at = from; at < keys.lines.length; at++) if (keys.lines[at]?.includes(anchor)) return at;
  return -1;
}
