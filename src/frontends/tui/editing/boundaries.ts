let segmenter: Intl.Segmenter | undefined;

/** Made on first use: it loads Unicode tables that plain ASCII never needs. */
function segments(text: string): Intl.Segments {
  segmenter ??= new Intl.Segmenter();
  return segmenter.segment(text);
}

const isAscii = (text: string): boolean => !/\P{ASCII}/u.test(text);

export function graphemes(text: string): string[] {
  return isAscii(text) ? text.split("") : Array.from(segments(text), ({ segment }) => segment);
}

export function previousGrapheme(text: string, at: number): number {
  if (at <= 0 || isAscii(text.charAt(at - 1))) return Math.max(0, at - 1);
  return segments(text).containing(at - 1)?.index ?? 0;
}

export function nextGrapheme(text: string, at: number): number {
  if (isAscii(text.slice(at, at + 2))) return Math.min(text.length, at + 1);
  const found = segments(text).containing(at);
  return found ? found.index + found.segment.length : text.length;
}

export function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1;
}

export function lineEnd(text: string, at: number): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}

export const WORD = /[\p{L}\p{N}\p{M}_]/u;
export const NON_SPACE = /\S/u;

/** Moves by graphemes in a direction for as long as the one being crossed passes the test. */
export function skip(text: string, from: number, direction: 1 | -1, test: (grapheme: string) => boolean): number {
  let at = from;
  for (;;) {
    const to = direction > 0 ? nextGrapheme(text, at) : previousGrapheme(text, at);
    if (to === at || !test(text.slice(Math.min(at, to), Math.max(at, to)))) return at;
    at = to;
  }
}

/** The far edge of the next word in a direction. */
export function overWord(text: string, from: number, direction: 1 | -1, word: RegExp = WORD): number {
  const near = skip(text, from, direction, (grapheme) => !word.test(grapheme));
  return skip(text, near, direction, (grapheme) => word.test(grapheme));
}
