import { isTestFile } from "./test-files.ts";
import { pastGroup, statements, tokenize } from "./tokens.ts";

export interface TestCase {
  path: string;
  name: string;
  /** Its statements, with its decorators and attributes but without its name. */
  body: string[][];
}

export interface TestFile {
  cases: TestCase[];
  /** The statements outside any test: helpers, tables and groups. */
  rest: string[][];
}

/** A test's name token, and where the test ends. */
type Finder = (tokens: string[], at: number) => { nameAt: number; end: number } | undefined;

/** The test whose name is at `nameAt` runs to the end of the next block. */
function block(tokens: string[], nameAt: number): ReturnType<Finder> {
  const brace = tokens.indexOf("{", nameAt);
  return { nameAt, end: brace < 0 ? tokens.length : pastGroup(tokens, brace) };
}

const javascript: Finder = (tokens, at) => {
  if (!/^[xf]?(?:test|it)$/.test(tokens[at] as string) || (tokens[at - 1] === "." && tokens[at - 2] !== "Deno")) return;
  let call = at + 1;
  while (tokens[call] === ".") {
    if (tokens[call + 1] === "describe") return;
    call += 2;
  }
  if (tokens[call] !== "(") return;
  // As in test.each(table)("name", …).
  if (tokens[pastGroup(tokens, call)] === "(") call = pastGroup(tokens, call);
  return { nameAt: call + (tokens[call + 1] === "\n" ? 2 : 1), end: pastGroup(tokens, call) };
};

const go: Finder = (tokens, at) =>
  tokens[at] === "func" && /^(?:Test(?!Main$)|Example|Fuzz)(?![a-z])/.test(tokens[at + 1] ?? "")
    ? block(tokens, at + 1)
    : undefined;

const rust: Finder = (tokens, at) => {
  if (tokens[at] !== "#" || tokens[at + 1] !== "[") return;
  const ahead = tokens.slice(at, at + 200);
  const fn = ahead.indexOf("fn");
  const attributes = ahead.slice(0, Math.max(fn, 0)).join("");
  return /#\[(?:\w+::)?(?:rs)?test[\](]/.test(attributes) && !/[{};]/.test(attributes)
    ? block(tokens, at + fn + 1)
    : undefined;
};

const FINDERS: [RegExp, Finder][] = [
  [/\.[cm]?[jt]sx?$/, javascript],
  [/\.go$/, go],
  [/\.rs$/, rust],
];

/** In a language without a finder, and in data, everything is `rest`. */
export function readTests(path: string, text: string, whole = false): TestFile {
  if (path.endsWith(".py")) return readPython(path, text);
  const tokens = tokenize(path, text);
  const find = FINDERS.find(([names]) => names.test(path))?.[1];
  const cases: TestCase[] = [];
  const rest: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const found = find?.(tokens, at);
    if (!found) rest.push(tokens[at] as string);
    else {
      const body = statements(tokens.slice(at, found.end).toSpliced(found.nameAt - at, 1));
      cases.push({ path, name: (tokens[found.nameAt] ?? "").replace(/^"|"$/g, ""), body });
      at = found.end - 1;
    }
  }
  const all = statements(rest);
  return { cases, rest: whole || isTestFile(path) ? all : all.filter(switchesTests) };
}

/** Of a Rust source file, only the lines that bring its tests in. */
function switchesTests(statement: string[]): boolean {
  return /^#!?\[cfg\(.*(?:\btest\b|any\(\))/.test(statement.join(""));
}

function readPython(path: string, text: string): TestFile {
  // By class and name, since a second definition replaces the first.
  const cases = new Map<string, TestCase>();
  const rest: string[] = [];
  let owner = "";
  // Strings of several lines go on one, so that indentation alone shows where a function ends.
  const flat = text.replace(/^\uFEFF/, "").replace(/("""|''')[\s\S]*?(?:\1|$)/g, (all) => all.replace(/\r?\n/g, " "));
  const code = flat.split(/\r?\n/).filter((line) => !/^\s*(?:#|$)/.test(line));
  const isDocstring = (line: string, at: number): boolean =>
    /^\s*(?:"""|''')/.test(line) && (code[at - 1] ?? ":").trimEnd().endsWith(":");
  const lines = code.filter((line, at) => !isDocstring(line, at));
  let decorated: number | undefined;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as string;
    const depth = line.search(/\S/);
    if (depth === 0 && /^\w/.test(line)) owner = line.startsWith("class ") ? line : "";
    const name = /^\s*(?:async )?def (test\w*)/.exec(line)?.[1];
    if (!name || (depth > 0 && !/Test/.test(owner))) {
      if (/^\s*@/.test(line)) decorated ??= rest.length;
      else if (/^\s*(?:async|def|class) /.test(line)) decorated = undefined;
      rest.push(line);
      continue;
    }
    const own = [...rest.splice(decorated ?? rest.length), line.replace(name, "")];
    decorated = undefined;
    while ((lines[at + 1]?.search(/[^\s)]/) ?? 0) > depth) own.push(lines[++at] as string);
    cases.set(`${owner} ${name}`, { path, name, body: statements(tokenize(path, own.join("\n"))) });
  }
  return { cases: [...cases.values()], rest: statements(tokenize(path, rest.join("\n"))) };
}
