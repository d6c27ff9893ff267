import { lineEnd, lineStart, NON_SPACE, nextGrapheme, previousGrapheme, skip, WORD } from "./boundaries.ts";

export interface Target {
  at: number;
  /** How an operator reads it: up to it, through the character there, or as whole lines. */
  reach: "exclusive" | "inclusive" | "lines";
}

const isSpace = (grapheme: string): boolean => !NON_SPACE.test(grapheme);

/** A test for "the same kind of character as the one at `at`": space, word or punctuation. */
function sameKind(text: string, at: number, big: boolean): (grapheme: string) => boolean {
  const kind = (grapheme: string): number => (isSpace(grapheme) ? 0 : big || WORD.test(grapheme) ? 1 : 2);
  const wanted = kind(text.slice(at, nextGrapheme(text, at)));
  return (grapheme) => kind(grapheme) === wanted;
}

export const endOfRun = (text: string, at: number, big: boolean): number => skip(text, at, 1, sameKind(text, at, big));

export function firstNonBlank(text: string, at: number): number {
  return skip(text, lineStart(text, at), 1, (grapheme) => grapheme === " " || grapheme === "\t");
}

function step(text: string, at: number, motion: string): Target | undefined {
  const [start, end] = [lineStart(text, at), lineEnd(text, at)];
  const [name = "", wanted = ""] = motion;
  const big = name !== name.toLowerCase();
  const onLine = (index: number): number => {
    const column = Math.min(lineStart(text, index) + at - start, lineEnd(text, index));
    return column === text.length ? column : previousGrapheme(text, nextGrapheme(text, column));
  };
  switch (name) {
    case "h":
      return { at: Math.max(start, previousGrapheme(text, at)), reach: "exclusive" };
    case "l":
    case " ":
      return { at: Math.min(end, nextGrapheme(text, at)), reach: "exclusive" };
    case "j":
      return end < text.length ? { at: onLine(end + 1), reach: "lines" } : undefined;
    case "k":
      return start > 0 ? { at: onLine(start - 1), reach: "lines" } : undefined;
    case "0":
      return { at: start, reach: "exclusive" };
    case "^":
      return { at: firstNonBlank(text, at), reach: "exclusive" };
    case "$":
      return { at: end, reach: "exclusive" };
    case "g":
      return { at: 0, reach: "lines" };
    case "G":
      return { at: lineStart(text, text.length), reach: "lines" };
    case "w":
    case "W":
      return { at: skip(text, endOfRun(text, at, big), 1, isSpace), reach: "exclusive" };
    case "e":
    case "E": {
      const word = skip(text, nextGrapheme(text, at), 1, isSpace);
      return { at: previousGrapheme(text, endOfRun(text, word, big)), reach: "inclusive" };
    }
    case "b":
    case "B": {
      const word = skip(text, at, -1, isSpace);
      return { at: skip(text, word, -1, sameKind(text, previousGrapheme(text, word), big)), reach: "exclusive" };
    }
    case "f":
    case "t": {
      const found = text.indexOf(wanted, at + 1);
      if (found < 0 || found >= end) return undefined;
      return { at: name === "f" ? found : previousGrapheme(text, found), reach: "inclusive" };
    }
    case "F":
    case "T": {
      const found = at > start ? text.lastIndexOf(wanted, at - 1) : -1;
      if (found < start) return undefined;
      return { at: name === "F" ? found : nextGrapheme(text, found), reach: "exclusive" };
    }
    default:
      return undefined;
  }
}

/** Where a motion leads after `count` steps, or nothing if it cannot be made at all. */
export function move(text: string, from: number, motion: string, count: number): Target | undefined {
  let target = step(text, from, motion);
  for (let done = 1; target && done < count; done++) target = step(text, target.at, motion) ?? target;
  return target;
}

const PAIRS = ["()b", "[]", "{}B", "<>"];

/** The index of the first `wanted` from `from` on that no `opposite` pairs with. */
function unmatched(text: string, from: number, direction: 1 | -1, wanted: string, opposite: string): number {
  for (let at = from, depth = 0; at >= 0 && at < text.length; at += direction) {
    if (text[at] === wanted && depth-- === 0) return at;
    if (text[at] === opposite) depth++;
  }
  return -1;
}

/** The range of a text object such as `iw`, `a"` or `i(`. */
export function textObject(text: string, at: number, object: string): [from: number, to: number] | undefined {
  const [scope, name = ""] = object;
  if (name === "w" || name === "W") {
    const from = skip(text, at, -1, sameKind(text, at, name === "W"));
    const to = endOfRun(text, at, name === "W");
    return [from, scope === "a" ? skip(text, to, 1, (grapheme) => grapheme === " ") : to];
  }
  const [open = name, close = name] = PAIRS.find((pair) => pair.includes(name)) ?? [];
  let [first, last] = [-1, -1];
  if (open !== close) {
    first = unmatched(text, text[at] === close ? at - 1 : at, -1, open, close);
    last = unmatched(text, first + 1, 1, close, open);
  } else if ("\"'`".includes(name)) {
    // Quotes pair up from the start of the line.
    last = lineStart(text, at) - 1;
    do {
      first = text.indexOf(name, last + 1);
      last = text.indexOf(name, first + 1);
    } while (first >= 0 && last >= 0 && last < at);
  }
  if (first < 0 || last < 0) return undefined;
  return scope === "a" ? [first, last + 1] : [first + 1, last];
}
