import { describe, expect, test } from "bun:test";
import { copyText, type Line, spansWidth, toText } from "../../src/view/line.ts";
import { Markdown, markdownLines } from "../../src/view/markdown/markdown.ts";
import { forAll, type Random } from "../support/random.ts";

const draw = (text: string, width = 40, color = true) => `\n${toText(markdownLines(text, { width, color }))}\n`;
const arriving = (text: string) => toText(new Markdown().layout(text, false, { width: 40 }).lines);

describe("layout", () => {
  test("an answer has no fences, stars or pipes", () => {
    const text = [
      "# Plan",
      "Use **bold**, `Vec<String>` and <b>, as in [the docs](https://example.com).",
      "",
      "1. First, which is long enough that it has to wrap",
      "   ```sh",
      "   make test",
      "   ```",
      "1. Second",
      "   - inner",
      "   - [x] done",
      "",
      "> Quoted",
      "",
      "| Name | Count |",
      "|---|--:|",
      "| 你好 | 2 |",
      "| a | 120 |",
    ].join("\n");
    expect(draw(text)).toMatchInlineSnapshot(`
      "
      Plan

      Use bold, Vec<String> and <b>, as in the
      docs (https://example.com).

      1. First, which is long enough that it
         has to wrap

           make test

      2. Second
         ◦ inner
         ✓ done

      │ Quoted

      Name  Count
      ────  ─────
      你好      2
      a       120
      "
    `);
  });

  test("a table wraps its widest column, then becomes labelled rows when words would split", () => {
    const table =
      "| File | What changed |\n|-|-|\n| src/checkout.ts | the discount is now a percentage |\n| README.md | documentation |";
    expect(draw(table, 36)).toMatchInlineSnapshot(`
      "
      File             What changed
      ───────────────  ───────────────────
      src/checkout.ts  the discount is now
                       a percentage
      README.md        documentation
      "
    `);
    expect(draw(table, 26)).toMatchInlineSnapshot(`
      "
      File: src/checkout.ts
      What changed: the discount
      is now a percentage

      File: README.md
      What changed:
      documentation
      "
    `);
  });

  test("wrapped code hangs under its indent and copies as written, tabs included", () => {
    const code =
      "build:\n\tcc -o program main.c util.c other.c more.c last.c\n    return first_argument + second_argument + third";
    const lines = markdownLines(`\`\`\`\n${code}\n\`\`\``, { width: 34 });
    expect(`\n${toText(lines)}\n`).toMatchInlineSnapshot(`
      "
        build:
            cc -o program main.c util.c
            ↪ other.c more.c last.c
            return first_argument +
            ↪ second_argument + third
      "
    `);
    expect(copyText(lines)).toBe(code);
  });

  test("wrapped prose copies as one line, and a list keeps its markers", () => {
    const text = "one two three four five six seven\n\n- eight nine ten eleven twelve\n  - thirteen";
    expect(copyText(markdownLines(text, { width: 16 }))).toBe(
      "one two three four five six seven\n\n• eight nine ten eleven twelve\n  ◦ thirteen",
    );
  });

  test("without colour, inline code keeps its backticks", () => {
    expect(draw("Run `make` ~~now~~", 40, false)).toBe("\nRun `make` ~~now~~\n");
  });

  test("a link's definition is not lost", () => {
    expect(draw("See [it][1].\n\n[1]: https://example.com/a")).toContain("[1]: https://example.com/a");
  });

  test("a pipe in a cell's code, or one too many, loses no text", () => {
    expect(draw("|a|b|\n|-|-|\n|`x | y`|z|\n|1|2|3|")).toBe("\na      b\n─────  ───\nx | y  z\n1      2|3\n");
  });

  test("a longer fence holds a shorter one", () => {
    expect(draw("````md\n```js\nx\n```\n````\nafter")).toBe("\n  ```js\n  x\n  ```\n\nafter\n");
  });

  test("CRLF and a BOM change nothing", () => {
    const text = "# A\n\n- b\n\n```js\nc\n```\n";
    expect(draw(`\ufeff${text.replaceAll("\n", "\r\n")}`)).toBe(draw(text));
  });
});

describe("hostile text", () => {
  test("only web and mail links can be opened", () => {
    const text = "[a](file:///bin/sh) [b](javascript:x) [c](<https://x.dev/é\x07?a&amp;b>) www.y.dev";
    const links = markdownLines(text, { width: 200 }).flatMap(({ spans }) => spans.flatMap(({ link }) => link ?? []));
    expect([...new Set(links)]).toEqual(["https://x.dev/%C3%A9?a&b", "https://www.y.dev/"]);
  });

  test("a line of megabytes is cut, and says so", () => {
    const lines = markdownLines("x".repeat(5_000_000), { width: 100 });
    expect(lines.length).toBeLessThan(210);
    expect(copyText(lines)).toEndWith("… (4980000 more characters)");
  });

  test.each([">", "- ", "*a ", "[", "1. ", "**_"])("%p nested thousands deep is drawn", (mark) => {
    expect(toText(markdownLines(`${mark.repeat(5000)}end`, { width: 60 }))).toContain("end");
  });
});

describe("streaming", () => {
  test("marks that are still open do not show", () => {
    expect(
      ["so **bo", "so **", "run `mak", "a\n\n```", "```js\nx\n``", "| a | b", "| a | b |\n|--"].map(arriving),
    ).toEqual(["so bo", "so", "run mak", "a", "  x", "a  b\n─  ─", "a  b\n─  ─"]);
  });

  test("list items and lines of code become final one by one", () => {
    const final = (text: string) => new Markdown().layout(text, false, { width: 40 }).final;
    expect([final("- a\n- b\n- c\n"), final("```\na\nb\nc"), final("a\nb\n")]).toEqual([2, 2, 0]);
  });

  const PARTS = [
    ...[
      "word ",
      "another ",
      "**",
      "*",
      "`",
      "~~",
      "你好",
      "👍🏽",
      "👨‍👩‍👧",
      "é",
      "\t",
      "x".repeat(45),
      "[a](http://b.c)",
      "|",
    ],
    ...["\n", "\n", "\n\n", "\n# ", "\n- ", "\n  - ", "\n1. ", "\n> ", "\n    ", "\n---\n", "\n- [ ] ", "\r\n"],
    ...[
      "\n```ts\n",
      "\n```\n",
      "\n   ```\n",
      "\n- ```\n",
      "\n|a|b|\n|-|-:|\n|",
      "\x1b[31m",
      "\x1b]0;t\x07",
      "&#27;",
      "&#9;",
      "\u202e",
    ],
  ];
  const sample = (random: Random) => ({
    text: random.text(60, PARTS),
    canvas: { width: random.int(10, 70), color: random.chance() },
  });

  test("any chunking draws the same, and a final line never changes", () =>
    forAll(400, (random) => {
      const { text, canvas } = sample(random);
      const whole = markdownLines(text, canvas);
      const markdown = new Markdown();
      let sofar = "";
      let printed: Line[] = [];
      for (const piece of random.split(text, 24)) {
        sofar += piece;
        const { lines, final } = markdown.layout(sofar, false, canvas);
        expect(final).toBeGreaterThanOrEqual(printed.length);
        printed = lines.slice(0, final);
        expect(toText(printed)).toBe(toText(whole.slice(0, final)));
      }
      expect(markdown.layout(text, true, canvas)).toEqual({ lines: whole, final: whole.length });
    }));

  test("no line is too wide or holds a control character, finished or not", () =>
    forAll(1000, (random) => {
      const { text, canvas } = sample(random);
      for (const { spans } of new Markdown().layout(text, random.chance(), canvas).lines) {
        expect(spansWidth(spans)).toBeLessThanOrEqual(canvas.width);
        expect(spans.map((span) => span.text + (span.link ?? "")).join("")).not.toMatch(/[\p{Cc}\u202e]/u);
      }
    }));

  test("no word is lost", () =>
    forAll(500, (random) => {
      let count = 0;
      const parts = PARTS.filter((part) => !/\||```ts|~~/.test(part)).map((part) => part.replace("- ```", "-"));
      const text = random.text(60, [...parts, "@", "@", "@", "@"]).replaceAll("@", () => ` w${count++}w `);
      // What follows a fence on its line is a language's name.
      if (/```.*w/.test(text)) return;
      const shown = toText(markdownLines(text, { width: 400 }));
      for (let index = 0; index < count; index++) expect(shown).toContain(`w${index}w`);
    }));
});
