import type { ParseError } from "jsonc-parser";

/** What a page or a chat leaves in text that is copied from it, and a parser's message does not explain. */
const PASTED: [pattern: RegExp, hint: string][] = [
  [/^\s*```/, "remove the code fence"],
  [/\u00a0/, "the line has a no-break space; retype it"],
  [/[\u2018\u2019\u201c\u201d]/, "the line has curly quotes; use straight ones"],
  [/\r./, "its lines end in CR alone; save it with LF or CRLF"],
];

/** An ending for a syntax error's message, or "". Lines count from 1. */
export function pasteHint(text: string, line: number): string {
  const written = text.split("\n", line).at(-1) ?? "";
  const hint = PASTED.find(([pattern]) => pattern.test(written))?.[1];
  return hint ? ` (${hint})` : "";
}

/** JSON that may have comments and trailing commas. A `SyntaxError` names the line, and quotes nothing. */
export function parseJsonc(text: string): unknown {
  try {
    return Bun.JSONC.parse(text);
  } catch (error) {
    if (error instanceof RangeError) throw new SyntaxError("it is nested too deeply");
    // Bun's error has no position.
    const { parse, printParseErrorCode } = require("jsonc-parser/lib/esm/main.js") as typeof import("jsonc-parser");
    const errors: ParseError[] = [];
    parse(text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (!first) throw new SyntaxError("it is not valid JSON");
    const line = text.slice(0, first.offset).split("\n").length;
    const cause = printParseErrorCode(first.error)
      .replace(/\B(?=[A-Z])/g, " ")
      .toLowerCase();
    throw new SyntaxError(`it is not valid JSON at line ${line}: ${cause}${pasteHint(text, line)}`);
  }
}
