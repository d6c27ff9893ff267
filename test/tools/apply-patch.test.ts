import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { Workbench } from "./workbench.ts";

const patchOf = (body: string) => `*** Begin Patch\n${body}\n*** End Patch`;

async function apply(bench: Workbench, body: string, ...read: string[]) {
  for (const file_path of read) await bench.call("Read", { file_path });
  return bench.call("apply_patch", { patch: patchOf(body) });
}

test("one patch adds, moves and deletes, and asks to write every path", async () => {
  const asked: string[] = [];
  await using bench = await Workbench.open({
    files: { "run.sh": "#!/bin/sh\necho one\n", gone: "x\n" },
    features: [
      {
        authorize: (_, access) => void asked.push(...access.flatMap((one) => (one.kind === "write" ? [one.path] : []))),
      },
    ],
  });
  const body =
    "*** Add File: d/new\n+a\n+\n+b\n\n*** Update File: run.sh\n*** Move to: bin/run\n@@\n-echo one\n+echo two\n*** Delete File: gone";
  expect((await apply(bench, body, "run.sh", "gone")).status).toBe("ok");
  expect([bench.read("d/new"), bench.read("bin/run")]).toEqual(["a\n\nb\n", "#!/bin/sh\necho two\n"]);
  expect([bench.exists("run.sh"), bench.exists("gone")]).toEqual([false, false]);
  expect(statSync(bench.path("bin/run")).mode & 0o100).toBe(0o100);
  expect(asked).toEqual(["d/new", "run.sh", "bin/run", "gone"].map((name) => bench.path(name)));
});

test.each([
  ["after an anchor", "def a():\n  x\ndef b():\n  x\n", "@@ def b():\n-  x\n+  y", "def a():\n  x\ndef b():\n  y\n"],
  ["from the anchor's own line", "a\nb\n", "@@ a\n a\n-b\n+c", "a\nc\n"],
  ["at the end of the file", "x\ny\nx\n", "@@\n-x\n+z\n*** End of File", "x\ny\nz\n"],
  ["with no context, at the end", "a\n", "@@\n+b", "a\nb\n"],
  ["across a bare blank line", "a\n\nb\n", " a\n\n-b\n+c", "a\n\nc\n"],
  ["keeping CRLF and no final newline", "a\r\nb", "@@\n-b\n+c\n+d", "a\r\nc\r\nd"],
  ["keeping tabs", "{\n\ta\n\tb\n}\n", "@@\n     a\n-    b\n+    c", "{\n\ta\n\tc\n}\n"],
])("a chunk applies %s", async (_, before, chunk, after) => {
  await using bench = await Workbench.open({ files: { f: before } });
  await apply(bench, `*** Update File: f\n${chunk}`, "f");
  expect(bench.read("f")).toBe(after);
});

test.each([
  ["lines that are not there", "*** Update File: b\n@@\n-nothing\n+x", "b lacks these lines"],
  ["a missing file", "*** Delete File: c", "does not exist"],
  ["a move onto a file", "*** Update File: b\n*** Move to: a", "a already exists"],
  ["a stray line", "*** Update File: b\n@@\nstray", 'line 10 ("stray") does not fit'],
  ["a path through a file", "*** Add File: b/inside\n+x", "part of its path is a file"],
])("a patch with %s changes no file", async (_, tail, message) => {
  await using bench = await Workbench.open({ files: { a: "one\n", b: "two\n" } });
  const body = `*** Add File: new\n+x\n*** Update File: a\n@@\n-one\n+1\n${tail}`;
  expect(await apply(bench, body, "a", "b")).toMatchObject({
    status: "failed",
    text: expect.stringContaining(message),
  });
  expect([bench.exists("new"), bench.read("a"), bench.read("b")]).toEqual([false, "one\n", "two\n"]);
});

test("a chunk that fits twice goes to the first place, and the model is shown where", async () => {
  await using bench = await Workbench.open({ files: { f: "x\ny\nx\n" } });
  expect((await apply(bench, "*** Update File: f\n-x\n+z", "f")).text).toContain("more than one place");
  expect(bench.read("f")).toBe("z\ny\nx\n");
});

test("Codex's parameter name and a heredoc are accepted; a patch that was cut off is not", async () => {
  await using bench = await Workbench.open();
  await bench.call("apply_patch", { input: `apply_patch <<'EOF'\r\n${patchOf("*** Add File: a\r\n+x")}\r\nEOF` });
  expect(bench.read("a")).toBe("x\n");
  expect(await bench.text("apply_patch", { patch: "*** Begin Patch\n*** Add File: b\n+x" })).toContain(
    'no "*** End Patch"',
  );
});
