import assert from "node:assert/strict";
import { printable } from "../../../src/platform/text.ts";
import { markdownHtml } from "../../../src/view/html/markdown.ts";
import { Markdown, markdownLines } from "../../../src/view/markdown/markdown.ts";
import { coloredSpans } from "../../../src/view/sgr.ts";
import { plainText } from "../../../src/workspace/web/page.ts";
import type { Row } from "../row.ts";

const MARKDOWN = [
  "# Title\n\nSome *text* with `code`, a [link](https://a.test) and src/a.ts:3.\n\n> - [ ] one\n>   1. two\n\n---\n",
  "| a | b |\n|---|--:|\n| 你 | ~~c~~ |\n\n- item\n  ```ts\n  let a;\n  ```\n<script>x</script> ![i](javascript:x)",
];
const ESCAPES = ["\x1b[1;38;5;196mred\x1b[0m \x1b[38:2::1:2:3mx\x1b[2K\r\x1b]8;;https://a.test\x07y\x1b]8;;\x1b\\"];
const FRAMES = 20;

/** What is drawn. Outside text must stay text. */
export const VIEW_ROWS: Row[] = [
  {
    name: "Markdown streaming",
    cuts: true,
    seeds: MARKDOWN,
    check(input, random) {
      const canvas = { width: random.int(20, 100) };
      const streamed = new Markdown();
      let text = "";
      for (const piece of random.split(input, Math.ceil((2 * input.length) / FRAMES))) {
        text += piece;
        streamed.layout(text, false, canvas);
      }
      const { lines } = streamed.layout(input, true, canvas);
      assert(Bun.deepEquals(lines, markdownLines(input, canvas)), "streaming changes the result");
      assert(!JSON.stringify(lines).includes("\\u001b"), "an escape got through");
    },
  },
  {
    name: "Markdown as HTML",
    seeds: MARKDOWN,
    check: (input) => assert.doesNotMatch(JSON.stringify(markdownHtml(input)), /<script|=\\"javascript:/i),
  },
  {
    name: "terminal escapes",
    seeds: ESCAPES,
    check(input) {
      const spans = coloredSpans(input, {}).map(({ text }) => text);
      assert(!(spans.join("") + printable(input)).includes("\x1b"), "an escape got through");
    },
  },
  {
    name: "HTML as text",
    seeds: ['<p class="a">One &amp; <b>two</b></p><!-- c --><script>x</script>'],
    check: plainText,
  },
];
