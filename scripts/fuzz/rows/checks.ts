import assert from "node:assert/strict";
import { splitProposal } from "../../../src/features/goal/proposal.ts";
import { wishesIn } from "../../../src/features/test-guard/asked.ts";
import { tally } from "../../../src/features/test-guard/tally.ts";
import { checkIn } from "../../../src/features/test-guard/watch.ts";
import { findWeakened } from "../../../src/features/test-guard/weakened.ts";
import type { Row } from "../row.ts";

function testFileRow(path: string, before: string): Row {
  return {
    name: `weakened tests in ${path}`,
    seeds: [before],
    check(after) {
      findWeakened([{ path, before, after }], "");
      assert.deepEqual(findWeakened([{ path, before: after, after }], ""), []);
    },
  };
}

/** How Chanto tells whether work is done. */
export const CHECK_ROWS: Row[] = [
  {
    name: "test output",
    seeds: [
      "FAILED a.py::test_x - boom\nFAIL: test_y (a.B)\n=== 1 failed, 2 passed in 0.1s ===\nRan 3 tests in 1s",
      "test a::b ... FAILED\n  --- FAIL: TestX (0.00s)\nok  \tpkg\t0.1s\ntest result: ok. 1 passed; 0 failed",
      "(fail) a > b [1.00ms]\n  ● a › b\n FAIL  a.test.ts > b\nnot ok 1 - a # x\n  ✖ a (1ms)\n  1) a\nTests: 1 failed, 2 total",
    ],
    check: (input) => assert(tally(input).failing.every((name) => typeof name === "string")),
  },
  testFileRow(
    "a.test.ts",
    'describe("a", () => {\n  it(`b`, async () => { // c\n    expect(f(/[/]/)).toBe(1);\n  });\n});\n',
  ),
  testFileRow(
    "test_a.py",
    'class TestA:\n    @mark.slow\n    def test_b(self):\n        """c"""\n        assert f(1) == 2\n',
  ),
  testFileRow(
    "a_test.go",
    'package a\nfunc TestA(t *testing.T) {\n\tif f() != 1 { /* c */\n\t\tt.Fatal("x")\n\t}\n}\n',
  ),
  testFileRow("tests/a.rs", '#[test]\nfn a<\'b>() {\n    assert_eq!(f(r#"c"#), 1);\n}\n'),
  testFileRow("package.json", '{"scripts":{"test":"jest --ci"},"jest":{"testMatch":["a"]}}'),
  testFileRow("Makefile", "test: build\n\tpytest -x tests\n"),
  {
    name: "requests, check commands and proposals",
    seeds: [
      "Please remove the old test_a, but don't skip b.",
      "cd a && CI=1 npm run test -- x | tail",
      'Plan:\n```json\n{"a":[1]}\n```',
    ],
    check: (input) => [wishesIn(input), checkIn(input), splitProposal(input)],
  },
];
