import { existsSync } from "node:fs";
import { join } from "node:path";
import { namesIn, textIn } from "../../platform/disk.ts";
import { inVirtualEnv, PYTHON } from "../../platform/programs.ts";
import { recipe } from "../test-guard/config.ts";
import { packageScripts } from "../test-guard/test-files.ts";

export interface Check {
  command: string;
  /** Whose test files can be named after the command, to run only those. */
  narrows?: "javascript" | "python" | "go";
  /** Its runner always counts its tests, although the command does not show which that is. */
  counts?: boolean;
}

const LOCKFILES = { "bun.lock": "bun", "bun.lockb": "bun", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn" };
/** A script that is one runner with nothing but flags, so that more arguments choose its files. */
const TAKES_FILES = /^(?:jest|vitest(?: run)?|bun test|node --test)(?: +--?[\w=.-]+)*$/;
const PYTHON_TEST = /^test.*\.py$|_test\.py$/;

/** The commands that tell whether the project in `folder` works: the configured ones, or else those that it suggests. */
export function projectChecks(folder: string, configured: readonly string[] = []): Check[] {
  if (configured.length > 0) return configured.map((command) => ({ command }));
  const has = (name: string): boolean => existsSync(join(folder, name));
  const found: (Check | undefined | false)[] = [
    has("Cargo.toml") && { command: "cargo test --no-fail-fast" },
    has("go.mod") && { command: "go test ./...", narrows: "go" },
    javascriptCheck(folder),
    pythonCheck(folder),
  ];
  const checks = found.filter((check) => !!check);
  return [...checks, ...makeChecks(folder, checks.length > 0)];
}

function javascriptCheck(folder: string): Check | undefined {
  const manager = Object.entries(LOCKFILES).find(([name]) => existsSync(join(folder, name)))?.[1] ?? "npm";
  const { test } = packageScripts(textIn(join(folder, "package.json")));
  if (!test) return manager === "bun" ? { command: "bun test", narrows: "javascript" } : undefined;
  return {
    command: manager === "bun" ? "bun run test" : `${manager} test`,
    narrows: TAKES_FILES.test(test.trim()) ? "javascript" : undefined,
    counts: TAKES_FILES.test(test.trim()) && !test.includes("reporter"),
  };
}

function pythonCheck(folder: string): Check | undefined {
  const read = (name: string): string => textIn(join(folder, name));
  const home = [".", "tests", "test"].find((name) => namesIn(join(folder, name)).some((one) => PYTHON_TEST.test(one)));
  const configured =
    ["pytest.ini", "conftest.py", "tests/conftest.py"].some((name) => existsSync(join(folder, name))) ||
    ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"].some((name) =>
      read(name).includes("pytest"),
    );
  const isPython = ["pyproject.toml", "setup.py"].some((name) => existsSync(join(folder, name)));
  if (!home && !configured && !(isPython && existsSync(join(folder, "tests")))) return undefined;

  const python =
    [".venv", "venv"].map((venv) => inVirtualEnv(venv, "python")).find((path) => existsSync(join(folder, path))) ??
    PYTHON;
  const sources = home ? namesIn(join(folder, home)).filter((name) => PYTHON_TEST.test(name)) : [];
  if (configured || !home || !sources.every((name) => /^[ \t]*class .*TestCase\b/m.test(read(`${home}/${name}`))))
    return { command: `${python} -m pytest`, narrows: "python" };
  const isPackage = home === "." || existsSync(join(folder, `${home}/__init__.py`));
  return { command: `${python} -m unittest discover${isPackage ? "" : ` -s ${home}`}` };
}

function makeChecks(folder: string, hasRunner: boolean): Check[] {
  const rules = ["GNUmakefile", "makefile", "Makefile"].map((name) => textIn(join(folder, name))).find(Boolean) ?? "";
  const target = ["test", "check"].find((name) => recipe(rules, name));
  // Beside another runner, the target most often just calls it.
  if (
    !target ||
    (hasRunner && /\b(?:(?:cargo|go|npm|pnpm|yarn|bun|\(GO\))(?: run)? test|pytest|unittest)\b/i.test(rules))
  )
    return [];
  return [{ command: `make ${target}` }];
}
