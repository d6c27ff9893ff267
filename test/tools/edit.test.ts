import { expect, test } from "bun:test";
import { findTool } from "../../src/agent/call.ts";
import type { Feature } from "../../src/session/feature.ts";
import { markRead } from "../../src/tools/seen-files.ts";
import { Workbench } from "./workbench.ts";

const latin1 = (text: string) => Buffer.from(text, "latin1");
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");

test.each<[string, string | Buffer, string, string, string | Buffer]>([
  ["CRLF endings", "a\r\nb\r\n", "a\nb", "a\nc", "a\r\nc\r\n"],
  ["CRLF for new lines", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["mixed endings", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nc\nd", "a\r\nB\nc\r\nd\n"],
  ["a UTF-8 BOM", "\uFEFFa\n", "a", "é", "\uFEFFé\n"],
  ["UTF-16 LE", utf16("a\r\nb\r\n"), "b", "你", utf16("a\r\n你\r\n")],
  ["UTF-16 BE", utf16("a\n").swap16(), "a", "👍", utf16("👍\n").swap16()],
  ["bytes that are not UTF-8", latin1("caf\xE9\x81\nx=1\n"), "x=1", "x=ü€", latin1("caf\xE9\x81\nx=\xFC\x80\n")],
  ["dollar patterns literal", "a\n", "a", "$& $$ $1 $'", "$& $$ $1 $'\n"],
  [
    "tabs and curly quotes when sent spaces",
    "“x”\nif a:\n\tif b:\n\t\tc(‘q’)  \n",
    "    if b:\n        c('q')",
    "    if b:\n        c('q')\n        if d:\n            e()",
    "“x”\nif a:\n\tif b:\n\t\tc(‘q’)  \n\t\tif d:\n\t\t\te()\n",
  ],
  ["spaces when sent tabs", "{\n  a\n    b\n}\n", "\ta\n\t\tb\n", "\ta\n\t\tB\n", "{\n  a\n    B\n}\n"],
  [
    "the depth when sent a dedented block",
    "    a\n        b\n",
    "a\n    b",
    "a\n    B\nc",
    "    a\n        B\n    c\n",
  ],
  ["curly quotes within the match", "say(“it’s” + a)\n", `"it's" + a`, `"it's" + b`, "say(“it’s” + b)\n"],
  ["neighbours when deleting a loose match", "a\n\tb\nc\n", "  b\n", "", "a\nc\n"],
])("an edit keeps %s", async (_, before, old, next, after) => {
  await using bench = await Workbench.open({ files: { a: before } });
  expect((await bench.edit("a", old, next)).status).toBe("ok");
  expect(bench.bytes("a").toString("latin1")).toBe(Buffer.from(after).toString("latin1"));
});

test.each<[string, string | Buffer, string, string, string]>([
  ["two matches", "x\ny\nx\n", "x", "z", "matches 2 places (lines 1, 3)"],
  ["overlapping matches", "aaa", "aa", "b", "matches 2 places"],
  ["two loose matches", "\tx\n\t\tx\n", "  x", "  z", "matches 2 places (lines 1, 2)"],
  ["text the encoding cannot hold", latin1("caf\xE9\n"), "caf", "你", 'cannot hold "你"'],
  ["a near miss", "a\nconst total = 10;\nb\n", "const totl = 10;", "", "1\ta\n2\tconst total = 10;\n3\tb"],
  ["indentation of another shape", "if a:\n\tb\nc\n", "if a:\n  b\n  c", "if a:\n  b\n  d", "2\t\tb\n3\tc"],
  ["no change", "a", "a", "a", "are the same"],
  ["an empty old_string", "a", "", "b", "the file has content"],
])("an edit with %s writes nothing and says why", async (_, before, old, next, message) => {
  await using bench = await Workbench.open({ files: { a: before } });
  expect(await bench.edit("a", old, next)).toMatchObject({ status: "failed", text: expect.stringContaining(message) });
  expect(bench.bytes("a")).toEqual(Buffer.from(before));
});

test("replace_all changes every match", async () => {
  await using bench = await Workbench.open({ files: { a: "x\r\nx\nx" } });
  expect((await bench.edit("a", "x", "y\nz", { replace_all: true })).text).toContain("Replaced 3 matches.");
  expect(bench.read("a")).toBe("y\r\nz\r\ny\nz\ny\nz");
});

test.each([
  ["Edit", { file_path: "a", old_string: "one", new_string: "two" }],
  ["Write", { file_path: "a", content: "two" }],
  ["MultiEdit", { file_path: "a", edits: [{ old_string: "one", new_string: "two" }] }],
  ["NotebookEdit", { notebook_path: "a", new_source: "two" }],
  ["apply_patch", { patch: "*** Begin Patch\n*** Delete File: a\n*** End Patch" }],
])("%s needs a file to have been read, and unchanged since", async (name, input) => {
  await using bench = await Workbench.open({ files: { a: "one 1" } });
  expect(await bench.text(name, input)).toStartWith("You have not read a.");
  await bench.call("Read", { file_path: "a" });
  bench.write({ a: "one 2" });
  expect(await bench.text(name, input)).toStartWith("a has changed since you read it.");
  expect(bench.read("a")).toBe("one 2");
});

test("a file that the model wrote, or was handed, needs no Read", async () => {
  await using bench = await Workbench.open({ files: { given: "a" } });
  await bench.call("Edit", { file_path: "deep/new", old_string: "", new_string: "a" });
  markRead(bench.agent, "given");
  for (const file_path of ["deep/new", "given"]) {
    await bench.call("Edit", { file_path, old_string: "a", new_string: "b" });
    expect(bench.read(file_path)).toBe("b");
  }
});

test("what was read is still known after a resume, unless it has changed", async () => {
  await using bench = await Workbench.open({ files: { same: "a", changed: "a" } });
  for (const file_path of ["same", "changed"]) await bench.call("Read", { file_path });
  await bench.session.open(bench.agent.log, "resume");
  bench.write({ changed: "a!" });
  expect((await bench.call("Write", { file_path: "same", content: "b" })).status).toBe("ok");
  expect(await bench.text("Write", { file_path: "changed", content: "b" })).toContain("has changed since");
});

test("Write keeps a file's encoding and line endings", async () => {
  await using bench = await Workbench.open({ files: { a: utf16("a\r\nb\r\n") } });
  await bench.call("Read", { file_path: "a" });
  expect(await bench.text("Write", { file_path: "a", content: "a\nc\n" })).toStartWith("Updated a (+1 -1).");
  expect(bench.bytes("a")).toEqual(utf16("a\r\nc\r\n"));
});

test("MultiEdit applies edits in order, or none of them", async () => {
  await using bench = await Workbench.open({ files: { a: "one" } });
  await bench.call("Read", { file_path: "a" });
  const edits = (second: string) => [
    { old_string: "one", new_string: "two" },
    { old_string: second, new_string: "three" },
  ];
  expect(await bench.text("MultiEdit", { file_path: "a", edits: edits("none") })).toStartWith("Edit 2 of 2 failed");
  expect(bench.read("a")).toBe("one");
  await bench.call("MultiEdit", { file_path: "a", edits: edits("two") });
  expect(bench.read("a")).toBe("three");
});

test("an edit reports its change for the screen and for programs", async () => {
  await using bench = await Workbench.open({ files: { a: "1\n2\n3\n4\n5\n6\n7\n" } });
  const hunks = [{ oldStart: 2, oldLines: 5, newStart: 2, newLines: 5, lines: [" 2", " 3", "-4", "+x", " 5", " 6"] }];
  expect((await bench.edit("a", "4", "x")).display).toEqual({
    changes: [{ path: "a", kind: "modified", added: 1, removed: 1, hunks }],
    data: {
      filePath: bench.path("a"),
      oldString: "4",
      newString: "x",
      originalFile: "1\n2\n3\n4\n5\n6\n7\n",
      structuredPatch: hunks,
      userModified: false,
      replaceAll: false,
      seen: { [bench.path("a")]: expect.any(String) },
    },
  });
});

test("a preview changes nothing, and the user's version of it is what gets written", async () => {
  const amend: Feature = {
    authorize(call) {
      call.amended = "a\nmine\n";
    },
  };
  await using bench = await Workbench.open({ files: { a: "a\r\nb\r\n" }, features: [amend] });
  const input = { file_path: "a", old_string: "b", new_string: "c" };
  await bench.call("Read", { file_path: "a" });
  expect(await findTool(bench.agent, "Edit")?.preview?.(input, bench.agent)).toMatchObject({
    view: { kind: "diff", files: [{ path: "a", added: 1, removed: 1 }] },
    amendable: { path: bench.path("a"), text: "a\nc\n" },
  });
  expect(bench.read("a")).toBe("a\r\nb\r\n");
  const { text, display } = await bench.call("Edit", input);
  expect(bench.read("a")).toBe("a\r\nmine\r\n");
  expect(text).toContain("+mine");
  expect(display?.data?.userModified).toBe(true);
});

test("a redaction marker is never written over the secret that it stands for", async () => {
  const redact = (text: string) => text.replaceAll("hunter2", "[REDACTED:PW]");
  await using bench = await Workbench.open({ files: { a: "pw=hunter2\nx=1\n" }, features: [{ redact }] });
  expect((await bench.edit("a", "pw=[REDACTED:PW]\nx=1", "x=2")).text).toContain("Match text beside it");
  expect(await bench.text("Write", { file_path: "a", content: "pw=[REDACTED:PW]\nx=2\n" })).toContain(
    "destroy that secret",
  );
  expect((await bench.edit("a", "x=1", "x=[REDACTED:OTHER]")).text).toContain("destroy that secret");
  await bench.edit("a", "x=1", "x=2");
  expect(bench.read("a")).toBe("pw=hunter2\nx=2\n");
  expect(await bench.text("Write", { file_path: "notes", content: "[REDACTED:PW]" })).toContain("written as it stands");
});
