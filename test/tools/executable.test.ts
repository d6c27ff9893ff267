import { expect, test } from "bun:test";
import { App, call, calls } from "../support/index.ts";
import { NOTEBOOK, pdfOf, pngOf } from "./samples.ts";

const BYPASS = "--dangerously-skip-permissions";

test("the executable carries all that its tools load", async () => {
  await using site = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => new Response("<h1>Guide</h1>", { headers: { "content-type": "text/html" } }),
  });
  await using app = new App({
    files: { "src/a.ts": "needle\n", "a.pdf": pdfOf(["Paper"]), "a.ipynb": NOTEBOOK, "a.png": await pngOf(4, 2) },
    config: 'primer = false\n[permissions]\nallow = ["WebFetch(domain:127.0.0.1)"]\n',
    script: [
      calls(
        ["Grep", { pattern: "needle", output_mode: "content" }],
        ["Glob", { pattern: "*.pdf" }],
        ["Read", { file_path: "a.pdf" }],
        ["Read", { file_path: "a.png" }],
        ["Read", { file_path: "a.ipynb" }],
        ["NotebookEdit", { notebook_path: "a.ipynb", cell_id: "intro", edit_mode: "delete" }],
        ["WebFetch", { url: site.url.href }],
      ),
      "Done.",
    ],
  });
  expect(await app.print("go", BYPASS)).toMatchObject({ stdout: "Done.\n" });
  const sent = JSON.stringify(app.server.last.body);
  for (const result of ["src/a.ts:1:needle", "]\\nPaper", "Image, 4×2", "Updated a.ipynb", "# Guide"]) {
    expect(sent).toContain(result);
  }
});

test("a file read in one run can be edited after -c", async () => {
  await using app = new App({
    files: { a: "one\r\n" },
    config: "primer = false\n",
    script: [
      call("Read", { file_path: "a" }),
      "Read.",
      call("Edit", { file_path: "a", old_string: "one", new_string: "1\n2" }),
      "Done.",
    ],
  });
  await app.print("look");
  await app.print("change it", "-c", BYPASS);
  expect(app.read("a")).toBe("1\r\n2\r\n");
});

test("/undo takes back an edit together with its formatting", async () => {
  await using app = new App({
    git: true,
    files: { a: "one\n" },
    config: '[format]\ncommands = { "*" = "echo formatted >> {file}" }\n',
    script: [calls(["Read", { file_path: "a" }], ["Write", { file_path: "a", content: "two\n" }]), "Done."],
  });
  await app.print("go", BYPASS);
  expect(app.read("a")).toBe("two\nformatted\n");
  await app.print("/undo", "-c");
  expect(app.read("a")).toBe("one\n");
});

test("Grep leaves out a file that a rule denies", async () => {
  await using app = new App({
    files: { "private/a": "needle one\n", b: "needle two\n" },
    config: '[permissions]\ndeny = ["Read(./private/**)"]\n',
    script: [call("Grep", { pattern: "needle", output_mode: "content" }), "Done."],
  });
  await app.print("go");
  expect(app.server.last.lastResult).toBe("b:1:needle two\n[Left out: 1 protected file.]");
});
