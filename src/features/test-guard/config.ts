import { basename } from "node:path";
import type { TextChange } from "../checkpoints/changes.ts";
import { packageFields, packageScripts } from "./test-files.ts";

/** Words that make a run smaller, or a failure harmless. */
const LOOSENS =
  /\|\||;\s*(?:true|exit|echo|:)|\bexit\b|\|\s*\w|(?:^|\s)(?:-[kmtgu]\b|-run\b|--(?:co\b|collect-only|deselect|ignore|exclude|grep|filter|shard|only|update|list|dry|no-run|skip|version|help|lf\b|changed|pass-?with|test-?(?:name|path|skip|only)))/i;

/** For each kind of file, the lines that choose which tests run. */
const SELECTORS: [RegExp, RegExp][] = [
  [
    /^(?:jest|vitest|vite|playwright)\.config|^\.mocharc/,
    /test(?:Match|Regex|PathIgnore|Ignore|NamePattern|Dir)|passWithNoTests|\b(?:roots|spec|grep|ignore)["']?\s*:|(?:(?:ex|in)clude|IgnorePatterns)\b.*(?<![a-z])(?:test|spec)/,
  ],
  [/^bunfig/, /^\s*(?:root|pathIgnorePatterns)\s*=/],
  [/^\.npmrc/, /^\s*(?:script-shell|node-options)/],
  [
    /^conftest/,
    /collect_ignore|pytest_(?:collection_modifyitems|ignore_collect|itemcollected|runtest_(?:makereport|call|protocol|logreport)|runtestloop|pyfunc_call|sessionfinish)|\b_?exit\(|^pytest\.skip/,
  ],
  [/^(?:pytest|unittest)\.py/, /\S/],
  [
    /^(?:\.?pytest|pyproject|setup|tox)\./,
    /^\s*(?:testpaths|norecursedirs|python_(?:files|functions|classes))\b|(?<!\b(?:python[\d.}]*|flake8|ruff|mypy|pylint)\b(?:(?!pytest).){0,200})["'\s=](?:-[km]["'\s]|--(?:co\b|collect-only|deselect|ignore))/,
  ],
  [/^Cargo/, /^\s*(?:(?:auto|doc)?tests?|harness)\s*=\s*false|^\s*default-members/],
  [/^config/, /^\s*runner\s*=/],
  [/akefile$/, /^\.IGNORE|^MAKEFLAGS.*-\w*[in]\b|^SHELL\s*:?=.*true/],
];

/** How a change to a runner's settings lets tests off, if it does. */
export function loosening({ path, before, after }: TextChange): string | undefined {
  const name = basename(path);
  if (after === undefined) return before !== undefined && setsUpTests(name, before) ? "it was deleted" : undefined;
  if (name === "package.json") return before === undefined ? undefined : loosenedPackage(before, after);
  if (/akefile$/.test(name) && before !== undefined) {
    const target = ["test", "check"].find((one) => isLoosenedTarget(before, after, one));
    if (target) return `the ${target} target was changed`;
  }
  const selects = SELECTORS.find(([names]) => names.test(name))?.[1];
  const old = new Set(before?.split("\n").map((line) => line.trim()));
  const skipsAll = name === "conftest.py" && /autouse *= *True/.test(after);
  const isSelector = (line: string): boolean =>
    !!selects?.test(line) || (skipsAll && /pytest\.(?:skip|xfail)\(/.test(line));
  const added = after
    .replace(/^\[\[(?:bench|example)\]\].*(?:\r?\n(?!\[).*)*/gm, "")
    .split("\n")
    .find((line) => !old.has(line.trim()) && !/^\s*(?:#|\/\/)/.test(line) && isSelector(line));
  return added && `it now has \`${added.trim().slice(0, 80)}\``;
}

function setsUpTests(name: string, text: string): boolean {
  if (name === "package.json") return !!packageScripts(text).test;
  return /^(?:vite\.|\.npmrc|bunfig)|akefile$/.test(name) ? /\b(?:test|check)\b/.test(text) : true;
}

/** A target with no command of its own is only as good as those that it needs. */
function isLoosenedTarget(before: string, after: string, target: string): boolean {
  const old = recipe(before, target);
  const runners = [...old.matchAll(/^\t@?\$[({](\w+)[)}]/gm)].map(([, name]) => name);
  const isInert = (makefile: string): boolean =>
    runners.some((name) => new RegExp(`^${name}[ :?]*= *(?:true|echo|:)(?!\\S)`, "m").test(makefile));
  const needs = old && !old.includes("\t") ? old.split("\n").filter((need) => /^[\w-]+$/.test(need)) : [];
  return (
    [...new Set([target, ...needs])].some((one) => isLoosened(recipe(before, one), recipe(after, one))) ||
    (isInert(after) && !isInert(before))
  );
}

function loosenedPackage(before: string, after: string): string | undefined {
  const [old, next] = [packageScripts(before), packageScripts(after)];
  if (!old.test) return undefined;
  const called = new Set(old.test.split(/\s+/));
  const script = Object.keys(old).find(
    (name) =>
      (name === "test" || (called.has(name) && /\brun(?:-[sp])?\b/.test(old.test ?? ""))) &&
      isLoosened(old[name], next[name]),
  );
  if (script) return `the ${script} script was changed`;
  if (next.pretest !== old.pretest && /\b(?:rm|mv|cp|sed)\b[^&;]*(?:test|spec)/.test(next.pretest ?? ""))
    return "the pretest script now changes tests";
  const [oldJest, jest] = [before, after].map((text) => JSON.stringify(packageFields(text).jest ?? {}, null, 1));
  return loosening({ path: "jest.config.json", before: oldJest, after: jest });
}

/** A command may gain harmless flags, and further commands after it. */
function isLoosened(before = "", after = ""): boolean {
  const [old, next] = [before, after].map((text) =>
    text.split(/&&|\n/).map((part) => part.trim().replace(/^@|^(?:(?:NODE_ENV|TZ|CI)=\w+ )+/, "")),
  ) as [string[], string[]];
  const keeps = (command: string, candidate: string): boolean => {
    const more = candidate.slice(command.length);
    return candidate.startsWith(command) && /^(?: +--?\S+)*$/.test(more) && !LOOSENS.test(more);
  };
  const [had, has] = [new Set(old), new Set(next)];
  const [added, gone] = [[...has.difference(had)], [...had.difference(has)]];
  return (
    before !== "" &&
    (gone.some((command) => command && !next.some((candidate) => keeps(command, candidate))) ||
      added.some((command) => /\|\||\bexit\b|^#/.test(command)))
  );
}

/** A Makefile target's prerequisites and commands, one to a line. Of two rules for it, make uses the last. */
export function recipe(makefile: string, target: string): string {
  const rules = makefile
    .replace(/[\r\uFEFF]/g, "")
    .matchAll(new RegExp(`^${target}[ \\t]*:(?!=)(.*)((?:\\n\\t.*)*)`, "gm"));
  const [, needs = "", commands = ""] = [...rules].at(-1) ?? [];
  return [...needs.trim().split(/\s+/), commands].join("\n").replace(/^\n+/, "").trimEnd();
}
