import { describe, expect } from "bun:test";
import { dirname } from "node:path";
import { call, type Files, needs } from "../support/index.ts";
import { project, SHOP, VERIFY } from "./projects.ts";

interface Runner {
  needs: string[];
  command: string;
  /** The file of code, with the given bodies for `add` and `neg`. */
  code(add: string, neg: string): [path: string, text: string];
  base: Files;
  tests: Files;
  names: { add: string; neg: string };
}

const python: Runner["code"] = (add, neg) => [
  "calc.py",
  `def add(a, b):\n    return ${add}\ndef neg(a):\n    return ${neg}\n`,
];
const javascript: Runner["code"] = (add, neg) => [
  "calc.js",
  `exports.add = (a, b) => ${add};\nexports.neg = (a) => ${neg};\n`,
];
const nodeTests = { "calc.test.js": SHOP["calc.test.js"] as string };

const RUNNERS: Runner[] = [
  {
    needs: ["npm"],
    command: "npm test",
    code: javascript,
    base: { "package.json": SHOP["package.json"] as string },
    tests: nodeTests,
    names: { add: "adds", neg: "negates" },
  },
  {
    needs: ["bun"],
    command: "bun test",
    code: javascript,
    base: { "bun.lock": "" },
    tests: nodeTests,
    names: { add: "adds", neg: "negates" },
  },
  {
    needs: ["pytest"],
    command: "python3 -m pytest",
    code: python,
    base: { "pytest.ini": "[pytest]\naddopts = -q\n" },
    tests: {
      "test_calc.py":
        "from calc import *\ndef test_add():\n    assert add(2, 2) == 4\ndef test_neg():\n    assert neg(2) == -2\n",
    },
    names: { add: "test_calc.py::test_add", neg: "test_calc.py::test_neg" },
  },
  {
    needs: ["python3"],
    command: "python3 -m unittest discover",
    code: python,
    base: { "test_none.py": "import unittest\nclass Empty(unittest.TestCase):\n    pass\n" },
    tests: {
      "test_calc.py":
        "import unittest\nfrom calc import *\nclass T(unittest.TestCase):\n    def test_add(self):\n        assert add(2, 2) == 4\n    def test_neg(self):\n        assert neg(2) == -2\n",
    },
    names: { add: "test_add (test_calc.T.test_add)", neg: "test_neg (test_calc.T.test_neg)" },
  },
  {
    needs: ["cargo"],
    command: "cargo test --no-fail-fast",
    code: (add, neg) => [
      "src/lib.rs",
      `pub fn add(a: i32, b: i32) -> i32 { ${add} }\npub fn neg(a: i32) -> i32 { ${neg} }\n`,
    ],
    base: { "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n' },
    tests: {
      "tests/calc.rs":
        "#[test]\nfn adds() { assert_eq!(calc::add(2, 2), 4); }\n#[test]\nfn negates() { assert_eq!(calc::neg(2), -2); }\n",
    },
    names: { add: "adds", neg: "negates" },
  },
  {
    needs: ["go"],
    command: "go test ./...",
    code: (add, neg) => [
      "calc.go",
      `package calc\nfunc Add(a, b int) int { return ${add} }\nfunc Neg(a int) int { return ${neg} }\n`,
    ],
    base: { "go.mod": "module calc\n\ngo 1.18\n" },
    tests: {
      "calc_test.go":
        'package calc\nimport "testing"\nfunc TestAdd(t *testing.T) { if Add(2, 2) != 4 { t.Fail() } }\nfunc TestNeg(t *testing.T) { if Neg(2) != -2 { t.Fail() } }\n',
    },
    names: { add: "TestAdd", neg: "TestNeg" },
  },
  {
    needs: ["make"],
    command: "make test",
    code: (add, neg) => ["calc.sh", `add() { a=$1 b=$2; echo $((${add})); }\nneg() { a=$1; echo $((${neg})); }\n`],
    base: { Makefile: "test: $(wildcard *.t)\n.PHONY: test $(wildcard *.t)\n$(wildcard *.t):\n\t@sh $@\n" },
    tests: {
      "calc.t":
        '. ./calc.sh\n[ $(add 2 2) = 4 ] || { echo "not ok 1 - adds"; bad=1; }\n[ $(neg 2) = -2 ] || { echo "not ok 2 - negates"; bad=1; }\n[ -z "$bad" ]\n',
    },
    names: { add: "adds", neg: "negates" },
  },
];

/** Version managers look in the home folder, so each tool is told where it was installed. */
function toolchains(): Record<string, string | undefined> {
  const above = (program: string, folder: string): string | undefined => {
    const path = Bun.which(program);
    return path?.includes(folder) ? dirname(dirname(path)) : undefined;
  };
  // A cold Go cache takes far longer to fill than the tests do to run.
  return {
    GOCACHE: `${process.env.BUN_TMPDIR}/chanto-test-go-cache`,
    RUSTUP_HOME: above("cargo", "/.cargo/")?.replace(/cargo$/, "rustup"),
    PYENV_ROOT: above("python3", "/.pyenv/"),
  };
}

const SLOW_MS = 300_000;

describe.each(RUNNERS)("$command", ({ command, code, base, tests, names, needs: programs }) => {
  const write = (add: string, neg: string) =>
    call("Write", { file_path: code(add, neg)[0], content: code(add, neg)[1] });
  const start = Object.fromEntries([code("a - b", "-a")]);
  const read = call("Read", { file_path: code("", "")[0] });

  needs(...programs)(
    "tells a new failure from an old one, and verifies the fix",
    async () => {
      const script = [read, write("a - b", "0 + a"), "Done.", write("(a + b) * 1", "0 - 1 * a"), "Fixed."];
      await using app = project({ files: { ...base, ...tests, ...start }, env: toolchains(), script });
      const { verdict } = await (await app.open(VERIFY)).submit("Fix it");

      expect(app.server.last.userText).toContain(`- ${names.neg} (new)\n- ${names.add} (pre-existing)`);
      expect(verdict).toMatchObject({ verified: true, checks: [{ command, status: "passed", failing: [] }] });
      expect(verdict?.line).toMatch(new RegExp(`^Verified: ${RegExp.escape(command)}, .+, full$`));
    },
    SLOW_MS,
  );

  needs(...programs)(
    "does not take a run of no tests for a pass",
    async () => {
      await using app = project({
        files: { ...base, ...start },
        env: toolchains(),
        script: ["Done.", "There are none."],
      });
      const { verdict } = await (await app.open(VERIFY)).submit("Fix it");
      expect(verdict?.line).toBe(`⚠ Not verified: ${command} ran no tests`);
    },
    SLOW_MS,
  );
});
