import type { Span } from "./shapes.ts";

/** Nothing shorter can be a secret. */
export const MIN_TEXT = 8;
const GRAM = 4;
/** Looking this far apart, one gram always falls wholly inside a needle's first `MIN_TEXT` characters. */
const STRIDE = MIN_TEXT - GRAM + 1;

function gramAt(text: string, at: number): number {
  return (
    (text.charCodeAt(at) << 21) ^
    (text.charCodeAt(at + 1) << 14) ^
    (text.charCodeAt(at + 2) << 7) ^
    text.charCodeAt(at + 3)
  );
}

/** Finds any number of named strings, none shorter than `MIN_TEXT`, in one pass over a text. */
export class Needles {
  readonly known = new Set<string>();
  private readonly byGram = new Map<number, { needle: string; offset: number; name: string }[]>();

  /** The first name that a needle is given stays. */
  add(needle: string, name: string): void {
    if (this.known.has(needle)) return;
    this.known.add(needle);
    for (let offset = 0; offset < STRIDE; offset++)
      this.byGram.getOrInsert(gramAt(needle, offset), []).push({ needle, offset, name });
  }

  /** Of those that start at one place, the one that was added first comes first. */
  find(text: string): Span[] {
    const spans: Span[] = [];
    if (this.known.size === 0) return spans;
    for (let at = 0; at + GRAM <= text.length; at += STRIDE) {
      const candidates = this.byGram.get(gramAt(text, at));
      if (!candidates) continue;
      for (const { needle, offset, name } of candidates) {
        const start = at - offset;
        if (start >= 0 && text.startsWith(needle, start)) spans.push({ start, end: start + needle.length, name });
      }
    }
    return spans;
  }
}
