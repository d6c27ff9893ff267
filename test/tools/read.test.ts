import { expect, test } from "bun:test";
import { appendFileSync, truncateSync } from "node:fs";
import { Pager, pageOf } from "../../src/workspace/files/pager.ts";
import { App, call, forAll, stallAfter } from "../support/index.ts";
import { NOTEBOOK, pdfOf, pngOf } from "./samples.ts";
import { Workbench } from "./workbench.ts";

const utf16 = Buffer.from("\uFEFFone\r\ntwö\r\n", "utf16le");

test.each([
  ["plain text", "one\ntwö\n"],
  ["no final newline", "one\ntwö"],
  ["CRLF", "one\r\ntwö\r\n"],
  ["a UTF-8 BOM", "\uFEFFone\ntwö\n"],
  ["UTF-16 LE", utf16],
  ["UTF-16 BE", Buffer.from(utf16).swap16()],
])("%s reads as the same numbered lines", async (_, content) => {
  await using bench = await Workbench.open({ files: { a: content } });
  expect(await bench.text("Read", { file_path: "a" })).toBe("1\tone\n2\ttwö");
});

test("a range says how to get the rest, and one past the end says where that is", async () => {
  await using bench = await Workbench.open({ files: { a: "a\nb\nc\nd\n", empty: "" } });
  expect(await bench.text("Read", { file_path: "a", offset: 2, limit: "2" })).toBe(
    "2\tb\n3\tc\n[Lines 2-3 of 4. Continue with offset 4.]",
  );
  expect(await bench.text("Read", { file_path: "a", offset: 3, limit: 2 })).toBe("3\tc\n4\td");
  expect(await bench.text("Read", { file_path: "a", offset: 9 })).toBe(
    "[The file ends at line 4. Use a smaller offset.]",
  );
  expect(await bench.text("Read", { file_path: "empty" })).toBe("[The file is empty.]");
});

test("in a small window, following the offsets gives every line once", async () => {
  const lines = Array.from({ length: 400 }, (_, index) => `${"你".repeat(index % 30)} ${index}`);
  await using bench = await Workbench.open({ files: { a: lines.join("\n") }, window: 2000 });
  const got: string[] = [];
  for (let offset: string | undefined = "1"; offset; ) {
    const text = await bench.text("Read", { file_path: "a", offset });
    expect(Buffer.byteLength(text)).toBeLessThan(3100);
    got.push(...[...text.matchAll(/^\d+\t(.*)$/gm)].map(([, line]) => line as string));
    offset = /Continue with offset (\d+)/.exec(text)?.[1];
  }
  expect(got).toEqual(lines);
});

test("a page is the same however its text arrives", () =>
  forAll(300, (random) => {
    const text = random.text(200, ["a", "bb", "\n", "\r\n", "x".repeat(30)]);
    const range = { offset: random.int(1, 8), limit: random.int(1, 20), maxBytes: random.int(30, 400) };
    const pager = new Pager(range);
    random.split(text).every((piece) => pager.push(piece));
    expect(pager.finish()).toEqual(pageOf(text, range));
  }));

test("a 5 MB line is cut, and the lines after it still show", async () => {
  await using bench = await Workbench.open({ files: { a: `${"x".repeat(5_000_000)}\nnext\n` } });
  expect(await bench.text("Read", { file_path: "a" })).toBe(
    `1\t${"x".repeat(8000)}[… 4992000 more characters]\n2\tnext\n[Long lines were cut. Grep shows the text around a match in one.]`,
  );
});

test.if(process.platform === "linux")(
  "a 2 GB log is read in pages, to its end, with memory flat",
  async () => {
    await using app = new App({
      files: { log: "entry\n".repeat(3000) },
      script: [
        call("Read", { file_path: "log", limit: 2 }),
        call("Read", { file_path: "log", offset: 3002 }),
        stallAfter(),
      ],
    });
    truncateSync(app.path("log"), 2_000_000_000);
    appendFileSync(app.path("log"), "\nlast\n");
    const running = app.start(["-p", "read it"]);
    void running.end();
    await app.server.request(2);
    expect(app.server.last.results.map(({ text }) => text)).toEqual([
      "1\tentry\n2\tentry\n[Lines 1-2. Continue with offset 3.]",
      "3002\tlast",
    ]);
    expect(running.peakMemory()).toBeWithin(10e6, 400e6);
  },
  120_000,
);

test("what cannot be read is refused at once, with the way forward", async () => {
  await using bench = await Workbench.open({ files: { "dir/config.ts": "", blob: Buffer.from([1, 0, 2]) } });
  Bun.spawnSync(["mkfifo", bench.path("pipe")]);
  const refusal = async (file_path: string) => {
    const { status, text } = await bench.call("Read", { file_path });
    expect(status).toBe("failed");
    return text;
  };
  expect(await refusal("pipe")).toContain("not a regular file");
  expect(await refusal("/dev/zero")).toContain("not a regular file");
  expect(await refusal("dir")).toContain("is a folder");
  expect(await refusal("blob")).toContain("is a binary file");
  expect(await refusal("dir/confg.ts")).toContain(`Did you mean ${bench.path("dir/config.ts")}?`);
  expect(await refusal("blob/inside")).toContain("part of its path is a file");
});

test("a name is taken exactly if it exists, else as its one look-alike", async () => {
  await using bench = await Workbench.open({
    files: {
      "9.41\u202fAM.txt": "narrow",
      "cafe\u0301/menu": "decomposed",
      "a b": "exact",
      "a\u202fb": "other",
      "x\u202fy": "",
      "x\u00a0y": "",
    },
  });
  expect(await bench.text("Read", { file_path: "9.41 AM.txt" })).toBe("1\tnarrow");
  expect(await bench.text("Read", { file_path: "caf\u00e9/menu" })).toBe("1\tdecomposed");
  expect(await bench.text("Read", { file_path: "a b" })).toBe("1\texact");
  expect(await bench.text("Read", { file_path: "x y" })).toContain("does not exist");
  await bench.edit("9.41 AM.txt", "narrow", "edited");
  expect(bench.read("9.41\u202fAM.txt")).toBe("edited");
});

test("permission is asked for the look-alike, not for the name that was sent", async () => {
  const asked: unknown[] = [];
  await using bench = await Workbench.open({
    files: { "a\u202fb": "" },
    features: [{ authorize: (_, access) => void asked.push(...access) }],
  });
  await bench.call("Read", { file_path: "a b" });
  expect(asked).toEqual([{ kind: "read", path: bench.path("a\u202fb") }]);
});

test("a relative path starts at the shell's folder", async () => {
  await using bench = await Workbench.open({ files: { a: "top", "sub/a": "below" } });
  bench.agent.setState("cwd", bench.path("sub"));
  expect(await bench.call("Read", { file_path: "a" })).toMatchObject({ text: "1\tbelow", label: "sub/a" });
});

test("a large image is scaled down, and a damaged one never reaches the model", async () => {
  const png = await pngOf(3136, 1000);
  await using bench = await Workbench.open({ files: { "big.PNG": png, "cut.png": png.subarray(0, 100) } });
  const { content, text } = await bench.call("Read", { file_path: "big.PNG" });
  expect(text).toBe("Image, 3136×1000, shown at 1568×500");
  const image = content.find((block) => block.type === "image");
  expect(await new Bun.Image(Buffer.from(image?.data ?? "", "base64")).metadata()).toMatchObject({
    width: 1568,
    format: "png",
  });
  expect(await bench.call("Read", { file_path: "cut.png" })).toMatchObject({
    status: "failed",
    content: [{ type: "text" }],
  });
});

test("a PDF is read as text, by pages", async () => {
  await using bench = await Workbench.open({
    files: {
      "a.pdf": pdfOf(["First", "Second", "Third"]),
      "long.pdf": pdfOf(Array(20).fill("word ".repeat(15))),
      "bad.pdf": "no",
    },
    window: 300,
  });
  expect(await bench.text("Read", { file_path: "a.pdf", pages: "2-9" })).toBe(
    "[Page 2 of 3]\nSecond\n\n[Page 3 of 3]\nThird",
  );
  expect(await bench.text("Read", { file_path: "a.pdf", pages: 1 })).toBe("[Page 1 of 3]\nFirst");
  expect(await bench.text("Read", { file_path: "a.pdf", pages: "4" })).toContain("not a range of this PDF's 3 pages");
  expect(await bench.text("Read", { file_path: "long.pdf" })).toEndWith('[Continue with pages "11-20".]');
  expect(await bench.text("Read", { file_path: "bad.pdf" })).toContain("cannot be opened");
});

test("a notebook shows cells, outputs and images; a broken one shows as text", async () => {
  await using bench = await Workbench.open({ files: { "a.ipynb": NOTEBOOK, "broken.ipynb": "{" } });
  const { text, content } = await bench.call("Read", { file_path: "a.ipynb" });
  expect(text).toBe(
    '<cell id="intro" type="markdown">\n# Café\n</cell>\n<cell id="calc" type="code">\nprint(1 + 1)\n</cell>\n<output>\n2\n</output>',
  );
  expect(content.at(-1)?.type).toBe("image");
  expect(await bench.text("Read", { file_path: "a.ipynb", limit: 1 })).toEndWith("2 cells. Continue with offset 2.]");
  expect(await bench.text("Read", { file_path: "broken.ipynb" })).toBe("1\t{");
});
