// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
const CONTROL_CHARACTERS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const BYTES_PER_TOKEN = 3.6;

/** Makes outside text safe for a terminal: no escape sequences, and no control characters but newline and tab. */
export function printable(text: string): string {
  return Bun.stripANSI(text).replace(CONTROL_CHARACTERS, "");
}

/** Printable text on one line, cut to `width` columns. */
export function oneLine(text: string, width: number): string {
  const line = printable(text.slice(0, width * 20))
    .replace(/\s+/g, " ")
    .trim();
  return Bun.stringWidth(line) <= width ? line : `${Bun.sliceAnsi(line, 0, width - 1)}…`;
}

/** Cuts the middle out of text that is over `maxBytes`, between characters, and says how much went. */
export function clipMiddle(text: string, maxBytes: number): string {
  const size = Buffer.byteLength(text);
  if (size <= maxBytes) return text;
  const half = Math.floor(maxBytes / 2);
  const head = Buffer.from(text.slice(0, half))
    .toString("utf8", 0, half)
    .replace(/\uFFFD+$/, "");
  const tail = Buffer.from(text.slice(-half))
    .subarray(-half)
    .toString()
    .replace(/^\uFFFD+/, "");
  const omitted = size - Buffer.byteLength(head) - Buffer.byteLength(tail);
  return `${head}\n[… ${omitted} bytes left out …]\n${tail}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a, b and 3 more", where `names` are those shown of `total`. */
export function someOf(names: readonly string[], total: number): string {
  return names.join(", ") + (total > names.length ? ` and ${total - names.length} more` : "");
}

/** A rough count for when no server has given one. */
export function estimateTokens(text: string): number {
  return tokensInBytes(Buffer.byteLength(text));
}

export function tokensInBytes(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

/** Splits a command's arguments at spaces; quotes group. */
export function splitWords(text: string): string[] {
  return [...text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => double ?? single ?? word);
}
