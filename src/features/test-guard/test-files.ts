import { isObject, jsonIn } from "../../protocol/json.ts";

/** Names that runners collect by themselves. */
const COLLECTED =
  /(?:^|\/)(?:test[^/]*\.py|[^/]*_(?:test|spec)\.(?:py|go|rb|exs|dart|c|cc|cpp|sh)|[^/]*[._-](?:test|spec)\.[cm]?[jt]sx?|test(?:-[^/]*)?\.[cm]?[jt]s|[^/]*Tests?\.(?:java|kt|cs|swift|php))$/;
const SUPPORT =
  /(?:^|\/)(?:tests?|__tests__|__snapshots__|testdata)\/|(?:^|\/)(?:run[-_]?)?tests?(?:[-_][^/]*)?\.(?:sh|c|cc|cpp)$|\.bats$/;
const NOT_CODE = /\.(?:md|pyc|log|o)$|(?:^|\/)(?:node_modules|\.pytest_cache)\//;
/** Folders that runners pass over. */
const OUT_OF_SIGHT = /(?:^|\/)(?:\.[^/]+|_[^_/][^/]*|testdata|vendor|build|dist)\//;
const CONFIG =
  /(?:^|\/)(?:package\.json|bunfig\.toml|\.npmrc|(?:jest|vitest|vite|playwright)\.config\.\w+|\.mocharc\.\w+|\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|(?:conftest|pytest|unittest)\.py|Cargo\.toml|\.cargo\/config(?:\.toml)?|go\.mod|(?:GNUm|[Mm])akefile)$/;

/** Paths here are relative to the project. */
export function isTestFile(path: string): boolean {
  return (COLLECTED.test(path) || SUPPORT.test(path)) && !NOT_CODE.test(path) && !isTestConfig(path);
}

export function isCollected(path: string): boolean {
  return COLLECTED.test(path) && !OUT_OF_SIGHT.test(path);
}

export function isTestConfig(path: string): boolean {
  return CONFIG.test(path) && !NOT_CODE.test(path);
}

/** Rust keeps tests beside the code. */
export function mayHoldTests(path: string): boolean {
  return isTestFile(path) || path.endsWith(".rs");
}

export function packageFields(text: string): Record<string, unknown> {
  const fields = jsonIn(text.replace(/^\uFEFF/, ""));
  return isObject(fields) ? fields : {};
}

/** A package.json's scripts, less those that only print or exit, as the one from `npm init` does. */
export function packageScripts(text: string): Record<string, string | undefined> {
  const { scripts } = packageFields(text);
  const isReal = (script: unknown): boolean =>
    typeof script === "string" && script.split(/&&|;/).some((part) => !/^\s*(?:(?:echo|exit|true)\b|:|$)/.test(part));
  const entries = Object.entries(isObject(scripts) ? scripts : {}).filter(([, script]) => isReal(script));
  return Object.fromEntries(entries) as Record<string, string>;
}
