import { expect, test } from "bun:test";
import { splitProposal } from "../../src/features/goal/proposal.ts";
import { reviewSection } from "../../src/features/goal/review-list.ts";

test("the review list names what checks cannot vouch for, and nothing else", () => {
  const added = ["src/login.ts", "db/migrations/1.sql", "go.mod", ".github/workflows/ci.yml", "src/authors.ts"];
  const section = reviewSection([
    ...added.map((path) => ({ path, after: "x" })),
    { path: "api.ts", before: "export function a(x) {}", after: "export function a(x, y) {}" },
    { path: "same.ts", before: "export const a = eval(b);\n", after: "export const a = eval(b);\r\n// note\r\n" },
    { path: "old.txt", before: "x" },
    { path: "run.py", after: "run(line, shell=True)" },
  ]);
  expect(section.split("\n").filter((line) => line.startsWith("- "))).toEqual([
    "- Authentication: `src/login.ts`",
    "- Migrations: `db/migrations/1.sql`",
    "- Dependencies: `go.mod`",
    "- CI and deployment: `.github/workflows/ci.yml`",
    "- Public API changed or removed: `api.ts`",
    "- Deleted: `old.txt`",
    "- Risky constructs: `run.py: shell=True`",
  ]);
});

test.each([
  '```json\n{"a":1}\n```',
  'Here.\r\n```JSON\r\n{"a":1}\r\n```\r\n',
  '```json\n{"a":0}\n```\nOr better:\n```\n{"a":1}\n```',
  'Here.\n{"a":1}',
  'My verdict: {"a":1}',
])("a proposal is found in %j", (reply) => {
  expect(JSON.parse(splitProposal(reply).json ?? "")).toEqual({ a: 1 });
});
