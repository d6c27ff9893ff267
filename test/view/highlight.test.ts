import { expect, test } from "bun:test";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WorkerHighlighter } from "../../src/view/highlight/highlighter.ts";
import { GRAMMARS } from "../../src/view/highlight/languages.ts";
import { spansText } from "../../src/view/line.ts";
import { layoutBlock } from "../../src/view/transcript/render.ts";
import { App, eventually, Scratch } from "../support/index.ts";
import { openTerminal } from "../support/terminal.ts";
import { Stage } from "./stage.ts";

function start() {
  const highlighter = new WorkerHighlighter(() => {});
  const colored = (language: string, lines: string[]) =>
    eventually(
      () => [highlighter.highlight(language, lines)].find((spans) => spans?.length === lines.length),
      () => `${language} to be coloured`,
    );
  return { highlighter, colored, [Symbol.dispose]: () => highlighter.close() };
}

test("code shows plain at once, and is final only when coloured", async () => {
  await using scratch = new Scratch();
  using _ = scratch.enter();
  using worker = start();
  const stage = new Stage();
  stage.reply("Here:\n```py\nreturn name\n```");
  const draw = () => layoutBlock(stage.transcript.blocks[0] as never, { width: 40, highlighter: worker.highlighter });
  expect([draw().lines.length, draw().final]).toEqual([4, 2]);
  await worker.colored("python", ["return name"]);
  expect(draw().final).toBe(4);
  expect(draw().lines[3]?.spans.slice(1)).toEqual([{ text: "return ", fg: "keyword" }, { text: "name" }]);
  expect(worker.highlighter.highlight("no-such-language", ["x"])).toBeUndefined();
});

test("old code is forgotten even if the worker is never idle", async () => {
  await using scratch = new Scratch();
  using _ = scratch.enter();
  using worker = start();
  await worker.colored("json", ["1"]);
  for (let part = 0; part < 4; part++) await worker.colored("json", [`[${part}]`, ...Array(4999).fill("")]);
  expect(worker.highlighter.highlight("json", ["1"])).toHaveLength(1);
  await worker.colored("json", ["2"]);
  expect(worker.highlighter.highlight("json", ["1"])).toEqual([]);
  await worker.colored("json", ["1"]);
});

test("a line's colours follow the lines before it, with saved patterns, none, or a spoilt file", async () => {
  await using scratch = new Scratch();
  using _ = scratch.enter();
  const saved = join(scratch.chantoHome, "cache", "highlight.json");
  const code = ["/* a", "const x */", "const größe = (n: number) => n;"];
  async function run() {
    using worker = start();
    await worker.colored("ts", code.slice(0, 1));
    const spans = await worker.colored("ts", code);
    await eventually(
      () => existsSync(saved),
      () => "saved patterns",
    );
    return spans;
  }
  const first = await run();
  expect(first.map((spans) => spans[0]?.fg)).toEqual(["comment", "comment", "keyword"]);
  expect(first[2]?.[1]).toEqual({ text: "größe ", fg: "function" });
  expect(await run()).toEqual(first);
  writeFileSync(saved, "{");
  expect(await run()).toEqual(first);
});

test("every grammar loads, colours something, and keeps the text", async () => {
  await using scratch = new Scratch();
  using _ = scratch.enter();
  using worker = start();
  const code = ["+a", '<a b="c">', 'x = "s"; // 1', "# note"];
  for (const language of Object.keys(GRAMMARS)) {
    const lines = await worker.colored(language, code);
    expect(lines.map(spansText)).toEqual(code);
    expect(
      lines.flat().some(({ fg }) => fg),
      language,
    ).toBe(true);
  }
}, 120_000);

test("the executable colours code", async () => {
  await using app = new App({
    script: ["```python\nreturn name\n```"],
    config: 'theme = "dracula"',
    env: { COLORTERM: "truecolor" },
  });
  const terminal = await openTerminal(app, ["hi"]);
  await terminal.sees("return name");
  await eventually(
    () => terminal.output.includes("38;2;255;121;198"),
    () => "the keyword's colour",
  );
});
