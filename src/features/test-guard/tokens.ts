const STRINGS = String.raw`"(?:[^"\\\n]|\\[^]){0,5000}"`;
const SINGLE = String.raw`'(?:[^'\\\n]|\\.){0,5000}'`;
const SLASH_COMMENTS = String.raw`//(?!go:build| \+build).*|/\*[^]*?(?:\*/|$)`;
const REST = String.raw`[\p{L}\p{N}_$]+|\n|\S`;
const REGEXP = String.raw`(?<=[(,=] ?)/(?:[^/\\\n]|\\.){1,500}/`;

const lexer = (comments: string, ...literals: string[]): RegExp =>
  new RegExp(`(${comments})|${[...literals, REST].join("|")}`, "gu");

const LEXERS: [RegExp, RegExp][] = [
  [/\.py$/, lexer("#.*", `"""[^]*?(?:"""|$)`, "'''[^]*?(?:'''|$)", STRINGS, SINGLE)],
  [/\.rs$/, lexer(SLASH_COMMENTS, STRINGS, String.raw`'\\?.'`)],
  [
    /\.(?:[cm]?[jt]sx?|go|java|kt|cs|swift|php|dart|c|cc|cpp|h)$/,
    lexer(SLASH_COMMENTS, STRINGS, SINGLE, "`(?:[^`\\\\]|\\\\[^])*(?:`|$)", REGEXP),
  ],
  [/\.(?:sh|bats|rb|exs)$/, lexer(String.raw`(?<!\S)#.*`, STRINGS, SINGLE)],
];
const DATA = lexer("(?!)", STRINGS);

/** A file's words, marks and line ends, without comments and with one style of quotes. */
export function tokenize(path: string, text: string): string[] {
  const pattern = LEXERS.find(([names]) => names.test(path))?.[1] ?? DATA;
  const tokens: string[] = [];
  for (const [token, comment] of text.matchAll(pattern)) {
    if (comment !== undefined) continue;
    const quoted = token.length > 1 && /^["'`]/.test(token);
    tokens.push(quoted ? `"${token.slice(1, -1).replace(/\\(["'])|\r/g, "$1")}"` : token);
  }
  return tokens;
}

export const opens = (token?: string): boolean => token === "(" || token === "[" || token === "{";
export const closes = (token?: string): boolean => token === ")" || token === "]" || token === "}";

/** The index just past the bracket that closes the one at `start`. */
export function pastGroup(tokens: string[], start: number): number {
  let depth = 0;
  for (let at = start; at < tokens.length; at++) {
    if (opens(tokens[at])) depth++;
    else if (closes(tokens[at]) && --depth === 0) return at + 1;
  }
  return tokens.length;
}

/** Cuts tokens into statements and table rows, in a way that a formatter does not change. */
export function statements(tokens: string[]): string[][] {
  const all: string[][] = [];
  const brackets: string[] = [];
  let current: string[] = [];
  const end = (): void => {
    if (current.at(-1) === ",") current.pop();
    if (current.some((token) => /[\p{L}\p{N}"]/u.test(token))) all.push(current);
    current = [];
  };
  for (const [at, token] of tokens.entries()) {
    const inner = brackets.at(-1);
    if (token === "\n") {
      const continues = inner === "(" || inner === "[" || tokens[at + 1] === "." || /^[,=]$/.test(current.at(-1) ?? "");
      if (!continues) end();
      continue;
    }
    if (closes(token)) brackets.pop();
    if (closes(token) && current.at(-1) === ",") current.pop();
    const startsRow = opens(token) && inner === "[" && /^[,[]?$/.test(current.at(-1) ?? "");
    const endsRow = closes(token) && brackets.at(-1) === "[" && opens(current[0]);
    if (opens(token)) brackets.push(token);
    if (startsRow || token === "{" || token === "}" || token === ";") end();
    if (!"{};".includes(token) && (token !== "," || current.length > 0)) current.push(token);
    if (endsRow) end();
  }
  end();
  return all;
}
