// The view layer is written for Bun. The page runs the part of it that words things, and leaves layout to the
// browser, so a character may count as one column.

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
const ESCAPE_SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g;
const encoder = new TextEncoder();

Object.assign(globalThis, {
  Bun: {
    stripANSI: (text: string): string => text.replace(ESCAPE_SEQUENCE, ""),
    stringWidth: (text: string): number => text.length,
    sliceAnsi: (text: string, start: number, end: number): string => text.slice(start, end),
  },
  Buffer: { byteLength: (text: string): number => encoder.encode(text).length },
});
