import { basename, dirname, join } from "node:path";
import { textIn } from "../../platform/disk.ts";
import { chantoHome, projectKey } from "../../platform/paths.ts";
import { listFiles } from "../../workspace/files/list.ts";
import { quote } from "../../workspace/shell/quote.ts";
import { isCollected, isTestConfig } from "../test-guard/test-files.ts";
import type { Check } from "./detect.ts";

const FEW_FILES = 20;
const QUICK_SUITE_MS = 30_000;
const SOURCES = { javascript: /\.[cm]?[jt]sx?$/, python: /\.py$/, go: /\.go$/ };
const PROSE = /\.(?:md|rst|pyc)$/;
const BUILD_CONFIG = /(?:^|\/)(?:setup\.py|[^/]*\.config\.\w+)$/;

/** The test files that are named after or import the changed files. Nothing where the whole suite should run. */
export async function relatedTests(check: Check, root: string, touched: string[]): Promise<string[] | undefined> {
  const changed = touched.filter((path) => !PROSE.test(path));
  const source = check.narrows && SOURCES[check.narrows];
  if (!source || changed.length === 0 || changed.length > FEW_FILES) return undefined;
  if (changed.some((path) => !source.test(path) || isTestConfig(path) || BUILD_CONFIG.test(path))) return undefined;
  if (Number(textIn(timeFile(root, check)) || Infinity) <= QUICK_SUITE_MS) return undefined;
  const { files: tests } = await listFiles(root, { filter: (path) => source.test(path) && isCollected(path) });
  if (tests.length <= FEW_FILES) return undefined;

  const imports = new Map(tests.map((test) => [test, importedNames(textIn(join(root, test)))]));
  const found = changed.map((path) => {
    if (imports.has(path)) return [path];
    const name = check.narrows === "go" ? basename(dirname(path)) : subjectOf(path);
    const isNamedAfter = (test: string): boolean =>
      check.narrows === "go" ? dirname(test) === dirname(path) : subjectOf(test) === name;
    return tests.filter((test) => isNamedAfter(test) || imports.get(test)?.has(name));
  });
  return found.every((some) => some.length > 0) ? [...new Set(found.flat())] : undefined;
}

/** "cart" for cart.ts, cart.test.ts, test_cart.py and cart/index.ts. */
function subjectOf(path: string): string {
  const name = basename(path).replace(/^test_|(?:[._-](?:test|spec))?\.\w+$/g, "");
  return name === "index" || name === "__init__" ? basename(dirname(path)) : name;
}

function importedNames(text: string): Set<string> {
  const imports = text.match(/\bimport \([^)]{0,5000}\)|\b(?:import|from|require)\b.*/g) ?? [];
  return new Set(imports.join(" ").match(/[\w-]+/g));
}

export function narrowed({ command, narrows }: Check, tests: string[]): string {
  const places = narrows === "go" ? [...new Set(tests.map(dirname))] : tests;
  const words = places.map((path) => (/^[\w./-]+$/.test(path) ? `./${path}` : quote(`./${path}`)));
  return [command.replace(/ \.\/\.\.\.$/, "").replace(/^npm test$/, "$& --"), ...words].join(" ");
}

function timeFile(root: string, { command }: Check): string {
  return join(chantoHome(), "verify", `${projectKey(root)}-${Bun.hash(command).toString(36)}`);
}

/** A suite that proves quick is run whole from then on. */
export async function noteSuiteTime(root: string, check: Check, durationMs: number): Promise<void> {
  if (check.narrows) await Bun.write(timeFile(root, check), String(durationMs)).catch(() => {});
}
