import { expect, test } from "bun:test";
import { deflateSync, gzipSync } from "node:zlib";
import { untar } from "../../src/extensions/plugins/fetch.ts";
import { git } from "../../src/platform/git.ts";
import { pdfText } from "../../src/workspace/files/pdf.ts";
import { Scratch } from "../support/index.ts";
import { pdfOf } from "../tools/samples.ts";

test("a PDF with a part that unpacks past the limit is refused, unless that is a picture", async () => {
  const vast = deflateSync(Buffer.alloc(101e6, " "));
  const read = (dictionary, bytes) => {
    const parts = [`\n9 0 obj\n<< ${dictionary} /Length ${bytes.length} >>\nstream\n`, bytes, "\nendstream\nendobj\n"];
    const pdf = Buffer.concat([pdfOf(["A stream of words", "Hello"]), ...parts.map((part) => Buffer.from(part))]);
    return pdfText(pdf, { maxBytes: 1000 });
  };
  const refusal = "unpacks to over 100 MB";
  await expect(read("/Filter /FlateDecode", vast)).rejects.toThrow(refusal);
  await expect(read("/Filter [/FlateDecode /FlateDecode]", deflateSync(vast))).rejects.toThrow(refusal);
  expect((await read("/Subtype /Image /Filter /FlateDecode", vast)).text).toContain("Hello");
}, 30_000);

test("a package that unpacks past the limit is refused", async () => {
  await using scratch = new Scratch();
  const packed = Buffer.concat(Array(51).fill(gzipSync(Buffer.alloc(10e6))));
  await expect(untar(packed, scratch.project, "pkg@1")).rejects.toThrow("pkg@1 unpacks to over 500 MB");
}, 30_000);

test("git is stopped once its output is past the limit", async () => {
  await using scratch = new Scratch({ git: true, files: { "a.txt": "a".repeat(3e6) } });
  using _ = scratch.enter();
  const show = (maxBytes) => git(scratch.project, ["show", "HEAD:a.txt"], { maxBytes });
  expect(await show(3e6)).toHaveLength(3e6);
  await expect(show(1e6)).rejects.toThrow("git's output is over 1 MB");
});
