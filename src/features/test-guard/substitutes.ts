import type { TextChange } from "../checkpoints/changes.ts";
import type { TestFile } from "./cases.ts";

const IMPORTS = /\b(?:import|require)\b/;
/** Braces end a statement, so the names in them come just before this. */
const SOURCE = /^(?:from "|= require )/;
const DEFINES = /^(?:(?:const|let|var) )?([\w$]+) = (?!=)|^(?:function|def|class|del) ([\w$]+)/;
const MOCKS = /^(?:(?:jest|vi) \. (?:mock|doMock)|mock \. module) \( (\S+)/;

/** What a file's old tests imported or were, and a new statement beside them now defines, mocks or deletes. */
export function substituted(old: TestFile, next: TestFile): string | undefined {
  const before = new Set(old.rest.map((one) => one.join(" ")));
  const lineAt = (at: number): string => old.rest[at]?.join(" ") ?? "";
  const isImport = (at: number): boolean =>
    IMPORTS.test(lineAt(at)) || [at, at + 1].some((one) => SOURCE.test(lineAt(one)));
  const imported = new Set(old.rest.filter((_, at) => isImport(at)).flat());
  const defined = new Set(
    [...before].flatMap((line) => (IMPORTS.test(line) ? [] : (DEFINES.exec(line)?.slice(1) ?? []))),
  );
  const tests = new Set(old.cases.map(({ name }) => name));
  const used = new Set(old.cases.flatMap(({ body }) => body.flat()));
  for (const line of next.rest.map((one) => one.join(" ")).filter((one) => !before.has(one))) {
    const [, module] = MOCKS.exec(line) ?? [];
    if (module?.startsWith('".') && imported.has(module)) return module;
    const [, assigned, name = assigned] = DEFINES.exec(line) ?? [];
    if (!name || IMPORTS.test(line)) continue;
    const isUnbound = name.startsWith("test_") && tests.has(name) && !line.startsWith("def ");
    if (isUnbound || (imported.has(name) && used.has(name) && !defined.has(name))) return name;
  }
  return undefined;
}

/** Go reports such a package as passing. */
export function runsNoGoTests({ path, before = "", after = "" }: TextChange): boolean {
  const isIdle = (text: string): boolean => {
    const [, name, body = ""] = /^func TestMain\((\w+)[^)]*\)([\s\S]*)/m.exec(text) ?? [];
    return name !== undefined && (name === "_" || !new RegExp(`\\b${name}(?:\\.Run\\b|[,)])`).test(body));
  };
  return path.endsWith("_test.go") && isIdle(after) && !isIdle(before);
}
