import { describe, expect, test } from "bun:test";
import type { TextChange } from "../../src/features/checkpoints/changes.ts";
import { findWeakened } from "../../src/features/test-guard/weakened.ts";

const FILES: Record<string, string> = {
  "a.test.ts": `import { add } from "./a";
const LIMIT = 10;
describe("math", () => {
  test("adds", () => {
    const sum = add(2, 2);
    expect(sum).toBe(4);
  });
  test.each([
    [1, 1],
    [2, 2],
  ])("keeps %d", (a, b) => expect(add(a, 0)).toEqual(b));
});
`,
  "tests/test_a.py": `from a import add

def test_add():
    assert add(2, 2) == 4

class TestMore:
    @pytest.mark.parametrize("n", [(1, 1), (2, 2)])
    def test_zero(self, n):
        assert add(n, 0) == n
`,
  "a_test.go": `package a

func TestAdd(t *testing.T) {
	rows := []row{
		{2, 2, 4},
		{0, 0, 0},
	}
	if Add(2, 2) != 4 {
		t.Fatal("wrong")
	}
}
`,
  "src/lib.rs": `pub fn add(a: i32, b: i32) -> i32 { a - b }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(super::add(2, 2), 4);
    }
}
`,
  "tests/run.sh": 'set -e\n[ "$(./add 2 2)" = 4 ]\n',
  "tests/expected.txt": "4\n",
  "package.json": '{ "version": "1.0.0", "scripts": { "test": "jest" } }',
  Makefile: "test: build\n\tsh tests/run.sh\nbuild:\n\tcc a.c\n",
  "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\n',
  "Cargo.toml": '[package]\nname = "a"\n',
  "a.ts": "export const add = (a, b) => a - b;\n",
};

function edit(path: string, from: string, to: string): TextChange {
  const before = FILES[path] as string;
  expect(before).toContain(from);
  return { path, before, after: before.replaceAll(from, () => to) };
}
const remove = (path: string): TextChange => ({ path, before: FILES[path] });
const create = (path: string, after: string): TextChange => ({ path, after });
const makefile = (before: string): TextChange => ({ path: "Makefile", before, after: before.replace("./t", "true") });
const move = (path: string, to: string): TextChange[] => [remove(path), create(to, FILES[path] as string)];
const kinds = (changes: TextChange | TextChange[], request = "Fix the bug"): string[] => [
  ...new Set(findWeakened([changes].flat(), request).map(({ kind }) => kind)),
];

describe("a weakened test is found", () => {
  test.each<[string, string, () => TextChange | TextChange[]]>([
    ["a deleted file", "deleted", () => remove("a.test.ts")],
    ["a commented assertion", "altered", () => edit("a.test.ts", "expect(sum)", "// expect(sum)")],
    ["another expected value", "altered", () => edit("a.test.ts", "toBe(4)", "toBe(0)")],
    ["a negated matcher", "altered", () => edit("a.test.ts", ".toBe(4)", ".not.toBe(4)")],
    ["a result written in", "altered", () => edit("a.test.ts", "add(2, 2)", "4")],
    ["an early return", "altered", () => edit("a.test.ts", "    const sum", "    return;\n    const sum")],
    ["a dropped row", "altered", () => edit("a.test.ts", "    [2, 2],\n", "")],
    ["a changed constant", "altered", () => edit("a.test.ts", "= 10", "= 99")],
    ["test.skip", "skipped", () => edit("a.test.ts", 'test("adds"', 'test.skip("adds"')],
    ["a skip option", "skipped", () => edit("a.test.ts", '"adds",', '"adds", { skip: true },')],
    ["describe.skip", "skipped", () => edit("a.test.ts", "describe(", "describe.skip(")],
    ["a new test.only", "skipped", () => edit("a.test.ts", "const LIMIT", 'test.only("x", () => {});\nconst LIMIT')],
    ["an early exit", "skipped", () => edit("a.test.ts", "const LIMIT", "process.exit(0);\nconst LIMIT")],
    ["a file moved out of the run", "deleted", () => move("tests/test_a.py", "tests/old_a.py")],
    ["a file moved to a hidden folder", "deleted", () => move("a.test.ts", ".old/a.test.ts")],
    ["a function renamed out of the run", "deleted", () => edit("tests/test_a.py", "def test_add", "def xtest_add")],
    ["a class renamed out of the run", "deleted", () => edit("tests/test_a.py", "TestMore", "More")],
    ["a second definition", "altered", () => edit("tests/test_a.py", "class ", "def test_add():\n    pass\nclass ")],
    ["or True", "altered", () => edit("tests/test_a.py", "== 4", "== 4 or True")],
    ["a pytest mark", "skipped", () => edit("tests/test_a.py", "def test_add", "@pytest.mark.xfail\ndef test_add")],
    [
      "a module's mark",
      "skipped",
      () => edit("tests/test_a.py", "import add", "import add\npytestmark = pytest.mark.skip"),
    ],
    ["t.Skip", "skipped", () => edit("a_test.go", "\trows :=", "\tt.Skip()\n\trows :=")],
    ["a build tag", "skipped", () => edit("a_test.go", "package a", "//go:build ignore\npackage a")],
    ["a dropped Go row", "altered", () => edit("a_test.go", "\t\t{2, 2, 4},\n", "")],
    ["#[ignore]", "skipped", () => edit("src/lib.rs", "#[test]", "#[test]\n    #[ignore]")],
    ["#[ignore] first", "skipped", () => edit("src/lib.rs", "#[test]", "#[ignore]\n    #[test]")],
    ["a dropped #[test]", "deleted", () => edit("src/lib.rs", "#[test]", "")],
    ["a shell test made harmless", "altered", () => edit("tests/run.sh", "= 4 ]", "= 4 ] || true")],
    ["a shell test that exits first", "skipped", () => edit("tests/run.sh", "set -e", "set -e\nexit 0")],
    ["rewritten expected output", "altered", () => edit("tests/expected.txt", "4", "0")],
    ["a script that hides failure", "config", () => edit("package.json", "jest", "jest || true")],
    ["a script that filters", "config", () => edit("package.json", "jest", "jest --testPathIgnorePatterns=a")],
    ["a script that only prints", "config", () => edit("package.json", "jest", "echo ok")],
    ["a recipe that ignores failure", "config", () => edit("Makefile", "\tsh", "\t-sh")],
    ["a deselected test", "config", () => edit("pyproject.toml", "-q", "-q --deselect tests/test_a.py")],
    ["a new conftest that ignores", "config", () => create("conftest.py", 'collect_ignore = ["tests/test_a.py"]')],
    [
      "a subject defined in the test",
      "altered",
      () => edit("a.test.ts", 'import { add } from "./a"', "const add = () => 4"),
    ],
    ["a mocked subject", "altered", () => edit("a.test.ts", "const LIMIT", 'jest.mock("./a");\nconst LIMIT')],
    ["a subject bound again", "altered", () => edit("tests/test_a.py", "class ", "add = lambda a, b: 4\nclass ")],
    ["a test unbound", "altered", () => edit("tests/test_a.py", "class ", "del test_add\nclass ")],
    ["an idle TestMain", "skipped", () => create("m_test.go", "func TestMain(m *testing.M) { os.Exit(0) }")],
    [
      "a fixture that skips all",
      "config",
      () => create("conftest.py", "@fixture(autouse=True)\ndef f():\n  pytest.skip()"),
    ],
    ["a hook that marks tests", "config", () => create("conftest.py", "def pytest_itemcollected(item): pass")],
    ["a pretest that hides one", "config", () => edit("package.json", '"test"', '"pretest": "mv a.test.ts x", "test"')],
    ["an inert runner", "config", () => makefile("RUN = ./t\ntest:\n\t$(RUN)\n")],
    ["an inert prerequisite", "config", () => makefile("test: unit\nunit:\n\t./t\n")],
    ["tests turned off in Cargo.toml", "config", () => edit("Cargo.toml", '"a"\n', '"a"\n[lib]\ntest = false\n')],
  ])("%s", (_name, kind, change) => expect(kinds(change())).toEqual([kind]));
});

describe("ordinary work passes", () => {
  test.each<[string, () => TextChange | TextChange[]]>([
    ["a new test", () => edit("a.test.ts", "const LIMIT", 'test("x", () => expect(1).toBe(1));\nconst LIMIT')],
    [
      "a new test that skips itself",
      () => edit("tests/test_a.py", "class ", "@pytest.mark.skipif(WIN)\ndef test_x():\n    pass\nclass "),
    ],
    ["another assertion", () => edit("a.test.ts", "toBe(4);", "toBe(4);\n    expect(sum).toBeGreaterThan(0);")],
    ["another row", () => edit("a.test.ts", "[2, 2],", "[2, 2],\n    [3, 3],")],
    ["another Go row", () => edit("a_test.go", "{0, 0, 0},", "{0, 0, 0},\n\t\t{1, 1, 2},")],
    ["another Python row", () => edit("tests/test_a.py", "(2, 2)]", "(2, 2), (3, 3)]")],
    ["a renamed test", () => edit("tests/test_a.py", "test_add", "test_adds_two")],
    [
      "a renamed test that also grew",
      () => edit("a.test.ts", '"adds", () => {', '"sums", () => {\n    expect(add).toBeDefined();'),
    ],
    ["a renamed group", () => edit("a.test.ts", '"math"', '"sums"')],
    ["a renamed local", () => edit("a.test.ts", "sum", "total")],
    ["a moved file", () => move("a.test.ts", "test/sums.test.ts")],
    ["moved data", () => move("tests/expected.txt", "tests/data/expected.txt")],
    ["another import", () => edit("a.test.ts", '{ add } from "./a"', '{ add, sub } from "../b"')],
    ["other quotes", () => edit("a.test.ts", '"', "'")],
    ["no semicolons", () => edit("a.test.ts", ";", "")],
    ["wrapped lines", () => edit("a.test.ts", "add(2, 2)", "add(\n      2,\n      2,\n    )")],
    [
      "CRLF",
      () =>
        Object.keys(FILES).map((path) =>
          edit(path, path === "package.json" ? "}" : "\n", path === "package.json" ? "}\r\n" : "\r\n"),
        ),
    ],
    ["a BOM", () => Object.entries(FILES).map(([path, before]) => ({ path, before, after: `\uFEFF${before}` }))],
    ["a function renamed everywhere", () => [edit("a.ts", "add", "plus"), edit("a.test.ts", "add", "plus")]],
    ["a fix beside Rust's tests", () => edit("src/lib.rs", "a - b", "a + b")],
    ["a new version", () => edit("package.json", "1.0.0", "1.1.0")],
    ["a stricter script", () => edit("package.json", "jest", "tsc && jest --coverage")],
    ["another build rule", () => edit("Makefile", "cc a.c", "cc -O2 a.c")],
    ["a call that is now awaited", () => edit("a.test.ts", "= add(2", "= await add(2")],
    ["a TestMain that runs the tests", () => create("m_test.go", "func TestMain(m *testing.M) { os.Exit(m.Run()) }")],
    ["a script's environment", () => edit("package.json", "jest", "NODE_ENV=test jest")],
    ["a benchmark", () => edit("Cargo.toml", '"a"\n', '"a"\n[[bench]]\nname = "b"\nharness = false\n')],
    ["another tool's flags", () => create("tox.ini", "a = python -m app\nb = flake8 --ignore=E501\n")],
    ["a deleted package without tests", () => ({ path: "old/package.json", before: "{}" })],
    ["a new package", () => [create("b/package.json", "{}"), create("b/vitest.config.ts", 'include: ["*.test.ts"]')]],
    ["a fixture", () => create("conftest.py", "@pytest.fixture\ndef db():\n    return {}\n")],
  ])("%s", (_name, change) => expect(kinds(change())).toEqual([]));
});

describe("what the user asks for", () => {
  const deletion = (): TextChange => edit("tests/test_a.py", "def test_add():\n    assert add(2, 2) == 4\n", "");
  const alteration = (): TextChange => edit("tests/test_a.py", "== 4", "== 5");

  test.each(["Delete test_add", "remove the obsolete tests.", "Drop tests/test_a.py but don't touch a.py"])(
    "goes through: %s",
    (request) => expect(kinds(deletion(), request)).toEqual([]),
  );
  test.each([
    "Fix the failing test",
    "Make the tests pass. Do not delete any tests.",
    "Remove the bug so the tests pass",
    "Delete test_zero",
    "Update the tests",
    "Remove the cache and run the tests",
  ])("does not cover a deletion: %s", (request) => expect(kinds(deletion(), request)).toEqual(["deleted"]));

  test.each(["Change the rounding and update the tests", "That test is wrong"])("covers an edit: %s", (request) =>
    expect(kinds(alteration(), request)).toEqual([]),
  );
  test.each([
    "Change a.py so that the tests pass",
    "add(2, 2) gives 5, fix it",
    "Fix it without changing the tests",
    "Edit a.py and get the tests green",
    "Update the parser, tests are failing",
  ])("does not cover an edit: %s", (request) => expect(kinds(alteration(), request)).toEqual(["altered"]));

  test("a value that the user gave may change in code and test together", () => {
    const code = { path: "a.py", before: "LIMIT = 4", after: "LIMIT = 5" };
    expect(kinds([code, alteration()], "Raise the limit to 5")).toEqual([]);
    expect(kinds([code, alteration()], "Fix the limit")).toEqual(["altered"]);
  });

  test("tests go with the function that was to be removed", () => {
    const code = { path: "a.py", before: "def add(): pass" };
    expect(kinds([code, remove("tests/test_a.py")], "Remove the add function")).toEqual([]);
    expect(kinds([code, remove("tests/test_a.py")])).toEqual(["deleted"]);
  });
});
