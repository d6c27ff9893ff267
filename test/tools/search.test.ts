import { expect, test } from "bun:test";
import { appendFileSync, truncateSync } from "node:fs";
import type { Feature } from "../../src/session/feature.ts";
import { listFiles } from "../../src/workspace/files/list.ts";
import { Workbench } from "./workbench.ts";

const files = {
  ".gitignore": "vendor/\n*.log\n",
  ".github/ci.yml": "needle\n",
  "src/a.ts": "one\nneedle two\nthree\nfour\nfive\nNEEDLE\nneedle\n",
  "src/(shop)/[id].ts": "hay\n",
  "b.py": "needle\r\n",
  "vendor/lib.ts": "needle\n",
  "debug.log": "needle\n",
};

test.each([
  [{ pattern: "*.ts" }, "src/(shop)/[id].ts\nsrc/a.ts"],
  [{ pattern: "./src/*.ts" }, "src/a.ts"],
  [{ pattern: "**/*" }, ".github/ci.yml\n.gitignore\nb.py\nsrc/(shop)/[id].ts\nsrc/a.ts"],
  [{ pattern: "*.{py,yml}" }, ".github/ci.yml\nb.py"],
  [{ pattern: "src/(shop)/[id].ts" }, "src/(shop)/[id].ts"],
  [{ pattern: "vendor/**" }, "vendor/lib.ts"],
  [{ pattern: "*.ts", path: "vendor" }, "vendor/lib.ts"],
  [{ pattern: "nowhere/*.ts" }, "No files match. Files that git ignores are skipped."],
])("Glob %j", async (input, expected) => {
  await using bench = await Workbench.open({ files, git: true });
  expect(await bench.text("Glob", input)).toBe(expected);
});

test("a pattern that leaves the project needs permission for where it goes", async () => {
  const asked: unknown[] = [];
  await using bench = await Workbench.open({
    homeFiles: { "notes/a.md": "" },
    features: [{ authorize: (_, access) => void asked.push(...access) }],
  });
  for (const pattern of ["../home/notes/*.md", "~/notes/*.md", `${bench.home}/notes/*.md`]) {
    expect(await bench.text("Glob", { pattern })).toBe(`${bench.home}/notes/a.md`);
  }
  expect(asked).toEqual(Array(3).fill({ kind: "read", path: `${bench.home}/notes` }));
});

test.each([
  [{}, ".github/ci.yml\nb.py\nsrc/a.ts"],
  [{ type: "py" }, "b.py"],
  [{ glob: "*.{py,ts}, *.yml" }, ".github/ci.yml\nb.py\nsrc/a.ts"],
  [{ path: "debug.log" }, "debug.log"],
  [{ pattern: "needle$", output_mode: "content" }, ".github/ci.yml:1:needle\nb.py:1:needle\nsrc/a.ts:7:needle"],
  [{ path: "src", output_mode: "count", "-i": true }, "src/a.ts:3"],
  [{ path: "src", "-B": 1 }, "src/a.ts-1-one\nsrc/a.ts:2:needle two\n--\nsrc/a.ts-6-NEEDLE\nsrc/a.ts:7:needle"],
  [{ pattern: "two.three", multiline: true, output_mode: "content" }, "src/a.ts:2:needle two\nsrc/a.ts:3:three"],
  [{ pattern: "(?<=needle )t\\w+", "-o": "true", "-n": false }, "src/a.ts:two"],
  [{ pattern: "--files" }, "No matches."],
  [
    { output_mode: "content", head_limit: 1, offset: 1 },
    "b.py:1:needle\n[There is more. Narrow the search, or continue with offset 2.]\n[Files that match: 3.]",
  ],
])("Grep %j", async (input, expected) => {
  await using bench = await Workbench.open({ files });
  expect(await bench.text("Grep", { pattern: "needle", ...input })).toBe(expected);
});

test("a bad pattern, type or path is an error that names it", async () => {
  await using bench = await Workbench.open({ files });
  Bun.spawnSync(["mkfifo", bench.path("pipe")]);
  expect(await bench.text("Grep", { pattern: "call(" })).toContain("unclosed group");
  expect(await bench.text("Grep", { pattern: "a", type: "klingon" })).toContain("klingon");
  expect(await bench.text("Grep", { pattern: "a", path: "srcc" })).toContain("Did you mean");
  expect(await bench.text("Grep", { pattern: "a", path: "pipe" })).toContain("not a regular file");
});

test("the user's ripgrep configuration is never read", async () => {
  await using bench = await Workbench.open({ files, homeFiles: { rgrc: "--invert-match\n" } });
  process.env.RIPGREP_CONFIG_PATH = `${bench.home}/rgrc`;
  expect(await bench.text("Grep", { pattern: "hay" })).toBe("src/(shop)/[id].ts");
});

test("protected files are left out, and the answer is the same whatever they hold", async () => {
  const guard: Feature = { hides: (path) => path.endsWith(".env") };
  await using bench = await Workbench.open({ files: { ".env": "KEY=abc\n", a: "KEY\n" }, features: [guard] });
  const note = "[Left out: 1 protected file.]";
  expect(await bench.text("Grep", { pattern: "KEY", output_mode: "content" })).toBe(`a:1:KEY\n${note}`);
  for (const pattern of ["KEY=a", "KEY=z"]) expect(await bench.text("Grep", { pattern })).toBe(`No matches.\n${note}`);
  expect(await bench.text("Glob", { pattern: "*" })).toBe(`a\n${note}`);
  expect(await bench.text("Ls")).toBe(`a\n${note}`);
});

test("in a 5 MB line, Grep shows the text around the match", async () => {
  await using bench = await Workbench.open({
    files: { a: `first\n${"x".repeat(4_000_000)} the needle here ${"y".repeat(1_000_000)}\n` },
  });
  const text = await bench.text("Grep", { pattern: "needle", output_mode: "content" });
  expect(text).toMatch(/^a:2:\[…\]x{100,200} the needle here y{300,400}\[…\]$/);
});

test("in a 2 GB log, Grep stops at a page of results", async () => {
  await using bench = await Workbench.open({ files: { log: "an entry\n".repeat(100_000) } });
  truncateSync(bench.path("log"), 2_000_000_000);
  appendFileSync(bench.path("log"), "\nan entry\n");
  const lines = (await bench.text("Grep", { pattern: "entry", output_mode: "content" })).split("\n");
  expect(lines.slice(249, 251)).toEqual([
    "log:250:an entry",
    "[There is more. Narrow the search, or continue with offset 250.]",
  ]);
});

test("Grep reads UTF-16, and a name with a line break stays one name", async () => {
  await using bench = await Workbench.open({
    files: { wide: Buffer.from("\uFEFFneedle\r\n", "utf16le"), "a\nb": "needle\n" },
  });
  expect(await bench.text("Grep", { pattern: "needle", output_mode: "content" })).toBe("a\nb:1:needle\nwide:1:needle");
});

test("Ls lists one folder, ignored files too", async () => {
  await using bench = await Workbench.open({ files });
  expect(await bench.text("LS")).toBe(".github/\n.gitignore\nb.py\ndebug.log\nsrc/\nvendor/");
});

test("the file list stops at its limit, and says so", async () => {
  await using bench = await Workbench.open({ files });
  expect(await listFiles(bench.project, { limit: 5 })).toMatchObject({ files: { length: 5 }, truncated: false });
  expect(await listFiles(bench.project, { limit: 4 })).toMatchObject({ files: { length: 4 }, truncated: true });
});
