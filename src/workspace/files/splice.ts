import { diffArrays } from "diff";
import { withLf } from "../../platform/encoding.ts";
import { splitLines } from "./change.ts";

/** A replacement. Its offsets and its text both treat every line ending as LF, which is how a model sees a file. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export const ALIGN_OPTIONS = { timeout: 200 };

/** Applies splices, which are in order and do not overlap. No character outside them changes. */
export function applySplices(original: string, splices: readonly Splice[]): string {
  let crlf = original.indexOf("\r\n");
  let skipped = 0;
  const originalOffset = (offset: number): number => {
    while (crlf >= 0 && crlf < offset + skipped) {
      skipped++;
      crlf = original.indexOf("\r\n", crlf + 2);
    }
    return offset + skipped;
  };

  const hasCrlf = crlf >= 0;
  let result = "";
  let done = 0;
  // The ending of the line that a splice ends on, or of the line before if that has none.
  let ending = "\n";
  let lineEnd = -1;
  for (const splice of splices) {
    const [start, end] = [originalOffset(splice.start), originalOffset(splice.end)];
    if (hasCrlf && lineEnd <= end) {
      lineEnd = original.indexOf("\n", end) + 1 || Infinity;
      ending = original[original.lastIndexOf("\n", lineEnd - 1) - 1] === "\r" ? "\r\n" : "\n";
    }
    result += original.slice(done, start);
    result += hasCrlf ? withEndingsOf(original.slice(start, end), splice.text, ending) : splice.text;
    done = end;
  }
  return result + original.slice(done);
}

/** Gives a file's whole new text the old one's line endings, unless it spells out its own. */
export function rewritten(original: string, text: string): string {
  if (text.includes("\r\n")) return text;
  return applySplices(original, [{ start: 0, end: withLf(original).length, text }]);
}

/** Lines that stay keep their endings. A new line takes the ending of the old line before it. */
function withEndingsOf(old: string, text: string, fallback: string): string {
  const oldLines = splitLines(old);
  const endings = oldLines.map((line) => (line.endsWith("\r\n") ? "\r\n" : line.endsWith("\n") ? "\n" : fallback));
  let ending = endings[0] ?? fallback;
  const mixed = endings.some((other) => other !== ending);
  const parts = mixed ? diffArrays(oldLines.map(withLf), splitLines(text), ALIGN_OPTIONS) : undefined;
  if (!parts) return text.replaceAll("\n", ending);

  let result = "";
  let index = 0;
  for (const { added, removed, value } of parts) {
    for (const line of value) {
      if (!added) ending = endings[index++] ?? ending;
      if (!removed) result += line.replace("\n", ending);
    }
  }
  return result;
}
