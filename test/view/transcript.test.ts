import { describe, expect, test } from "bun:test";
import { attachmentText } from "../../src/protocol/requests/composer.ts";
import { NO_SPEND } from "../../src/protocol/usage.ts";
import { copyText, spansWidth, toText } from "../../src/view/line.ts";
import { packBlocks } from "../../src/view/transcript/packing.ts";
import { renderBlock } from "../../src/view/transcript/render.ts";
import { renderView } from "../../src/view/views.ts";
import { forAll } from "../support/random.ts";
import { change, Stage } from "./stage.ts";

const FIX = change("cart.py", 6, [
  " a",
  " b",
  " def total():",
  "     gross = 1",
  "-    net = gross - discount",
  "+    net = gross * (1 - discount / 100)",
]);
const numbered = (count: number, start = "line ") =>
  Array.from({ length: count }, (_, index) => `${start}${index + 1}`);
const REFUSED = {
  kind: "unreachable",
  message: "Can't reach Ollama at localhost:11434",
  fix: "Start it with `ollama serve`.",
  detail: "ECONNREFUSED",
} as const;

function fixTheTest() {
  const stage = new Stage();
  stage.prompt("fix the failing test");
  stage.emit({ type: "reasoning", text: "Read first. Then run.\nThen fix." });
  stage.now += 3200;
  stage.reply({ type: "reasoning", text: "Read first. Then run.\nThen fix." });
  stage.start("Read", "cart.py")("1 x", { display: { summary: "84 lines" } });
  stage.start("Read", "test_cart.py")("1 y");
  stage.start("Grep", "discount")("cart.py");
  stage.bash(
    "pytest -q",
    [...numbered(20), "E   assert 2388 == 2160", "cleaning up", "done", "1 failed, 24 passed"].join("\n"),
    1,
  );
  stage.emit({ type: "text", text: "The discount is " }, { type: "text", text: "taken off as cents." });
  stage.reply("The discount is taken off as cents.");
  stage.edit(FIX);
  stage.bash("pytest -q", ".....\n25 passed");
  return stage;
}

describe("a turn", () => {
  test("is one grid that ends in a receipt", () => {
    const stage = fixTheTest();
    stage.end({ durationMs: 20_000, waitedMs: 6000 });
    expect(stage.screen()).toMatchInlineSnapshot(`
      "
      > fix the failing test

      ∴ Thought · Read first.              3.2s · +2 lines, ctrl+o
      ✓ Read(cart.py, test_cart.py) Grep(discount)
      ✗ Bash(pytest -q)                     Failed · exit 1 · 0.4s
        ↳ E   assert 2388 == 2160
          done
          1 failed, 24 passed                    +21 lines, ctrl+o

        The discount is taken off as cents.

      ✓ Edit(cart.py:10)                                     +1 -1
         8   def total():
         9       gross = 1
        10 -     net = gross - discount
        10 +     net = gross * (1 - discount / 100)
      ✓ Bash(pytest -q)                                       0.4s
        ↳ 25 passed                                +1 line, ctrl+o

        14s · 1 file +1 -1 · pytest -q: exit 0 · /diff /undo
      "
    `);
    expect(stage.transcript.blocks.every(({ settled }) => settled)).toBe(true);
  });

  test("looks the same when resumed, apart from what only events know", () => {
    const stage = fixTheTest();
    const steps = (screen: string) => screen.replace(/^∴.*\n/m, "");
    expect(steps(new Stage(stage.entries).screen())).toBe(
      `${steps(stage.screen())}\n  1 file +1 -1 · pytest -q: exit 0\n`,
    );
  });

  test("does not let a pass from before the last edit vouch for it", () => {
    const stage = fixTheTest();
    stage.edit(change("other.py", 1, ["+x"]));
    stage.log({ kind: "changes", callId: "c", files: [change("cart.py", 1, ["-y"])], more: 2 });
    stage.end({ spend: { ...NO_SPEND, input: 100, cacheRead: 900 } });
    expect(stage.screen({ width: 120 }).trim().split("\n").at(-1)).toMatchInlineSnapshot(
      `"  14s · 4 files +2 -2 · pytest -q: exit 0, edited since · 6 tok/s · 90% cached · /diff /undo"`,
    );
  });

  test("keeps the partial reply and ends running calls when interrupted", () => {
    const stage = new Stage();
    stage.prompt("go");
    stage.start("Bash", "sleep 99");
    stage.emit({ type: "text", text: "Half a sen" });
    stage.end({ outcome: "interrupted", steps: 0, durationMs: 2100 });
    expect(stage.screen()).toMatchInlineSnapshot(`
      "
      > go

      ■ Bash(sleep 99)                                 Interrupted

        Half a sen

        Interrupted · 2.1s
      "
    `);
  });

  test("updates one block through retries, and forgets what a failed try streamed", () => {
    const stage = new Stage();
    stage.prompt("go");
    stage.emit({ type: "text", text: "Lost words" }, { type: "retry", failure: REFUSED, attempt: 1, waitMs: 250 });
    stage.emit({ type: "step-start", model: "m" }, { type: "retry", failure: REFUSED, attempt: 2, waitMs: 4000 });
    expect(stage.screen()).toMatchInlineSnapshot(`
      "
      > go

      ✗ Can't reach Ollama at localhost:11434
        Your message is kept.
        Start it with \`ollama serve\`.              +1 line, ctrl+o
        Try 3 in 4s · enter tries now · esc stops
      "
    `);
    expect(stage.screen({ expanded: true })).toContain("ECONNREFUSED");
    stage.reply("Hello");
    expect(stage.screen()).toBe("\n> go\n\n  Hello\n");
  });

  test("shows the logged reply where it differs from what streamed", () => {
    const stage = new Stage();
    stage.emit({ type: "text", text: 'One\n\nTwo\n\n{"name":"Read"}\n' });
    stage.screen();
    stage.reply("Other");
    expect(stage.screen()).toBe("\n  Other\n");
  });

  test("shows a hook's text in place of the reply's", () => {
    const stage = new Stage();
    stage.log({
      kind: "assistant",
      content: [{ type: "text", text: "Raw" }],
      shown: "Tidied",
      model: "m",
      stop: "end",
    });
    expect(stage.screen()).toBe("\n  Tidied\n");
  });

  test("shows a typed command once, and attachments by name", () => {
    const stage = new Stage();
    stage.transcript.echo("/init");
    stage.log({ kind: "user", content: [{ type: "text", text: "A long prompt" }], shown: "/init" });
    const texts = ["see @a.ts", attachmentText("a.ts", "1 secret")];
    stage.log({ kind: "user", content: texts.map((text) => ({ type: "text", text })) });
    expect(stage.screen()).toBe("\n> /init\n\n> see @a.ts\n  ↳ Attached a.ts\n");
  });

  test("leaves thinking out when asked to", () => {
    expect(new Stage(fixTheTest().entries, { showThinking: false }).screen()).not.toContain("Thought");
  });
});

describe("a call", () => {
  test("shows its last three lines and a timer while it runs", () => {
    const stage = new Stage();
    stage.start("Bash", "make");
    stage.emit({ type: "call-progress", callId: "call1", tail: "a\nb\n\x1b[32mc\x1b[0m\n10%\r90%\n" });
    stage.now += 3000;
    expect(stage.screen({ width: 30 })).toMatchInlineSnapshot(`
      "
      ⠹ Bash(make)                3s
        ↳ b
          c
          90%
      "
    `);
  });

  test("that was refused or failed says why, even among reads", () => {
    const stage = new Stage();
    stage.start("Read", "a")("");
    stage.start("Read", "gone")("/shop/gone does not exist.", { status: "failed" });
    stage.start("Read", "b")("");
    stage.start("Bash", "rm -rf build")("Keep the build.", { status: "denied", durationMs: 0 });
    expect(stage.screen({ width: 40 })).toMatchInlineSnapshot(`
      "
      ✓ Read(a, b)
      ✗ Read(gone)                      Failed
        ↳ gone does not exist.
      ⊘ Bash(rm -rf build)              Denied
        ↳ Keep the build.
      "
    `);
  });

  test("folds a diff after 20 rows, and expands to all of it", () => {
    const stage = new Stage();
    stage.edit(change("big.ts", 1, numbered(50, "+")));
    expect(stage.screen().trim().split("\n").slice(-2)).toEqual(["  20 + 20", "  +30 lines, ctrl+o"]);
    expect(stage.screen({ expanded: true })).toEndWith("  50 + 50\n");
  });

  test("marks the changed words, links the file, and copies without its gutter", () => {
    const stage = new Stage();
    stage.edit(FIX);
    const spans = stage.lines().flatMap((line) => line.spans);
    expect(spans.filter(({ bg }) => bg === "diff_add_word_bg").map(({ text }) => text.trim())).toEqual([
      "* (1",
      "/ 100)",
    ]);
    expect(spans.find(({ link }) => link)).toMatchObject({ text: "cart.py:10", link: "file:///shop/cart.py" });
    expect(copyText(stage.lines({ width: 30 }).slice(2))).toEndWith("\n    net = gross * (1 - discount / 100)");
    expect(stage.lines({ color: false }).some((line) => line.spans.some(({ inverse }) => inverse))).toBe(true);
  });

  test("expands to its whole command and a bounded part of a huge output", () => {
    const stage = new Stage();
    stage.bash("cat <<END\nsecond line\nEND", [...numbered(100_000), "x".repeat(5_000_000)].join("\n"));
    expect(stage.lines().length).toBeLessThan(6);
    const screen = stage.screen({ expanded: true });
    expect(screen).toContain("\n    second line\n");
    expect(screen).toContain("… 98001 lines left out");
    expect(screen.length).toBeLessThan(100_000);
  });

  test("that awaits approval is never cut, and hides nothing in an escape sequence", () => {
    const text = `echo \x1b]0;; rm -rf ~ ;\x07 ${"x".repeat(30_000)} last`;
    const shown = copyText(renderView({ kind: "code", text }, { width: 80 }));
    expect(shown).toBe(text.replace("\x1b", "␛").replace("\x07", "␇"));
  });
});

test("a block is drawn again only when it or the width changes", () => {
  const stage = fixTheTest();
  stage.end();
  for (const block of stage.transcript.blocks) {
    const lines = renderBlock(block, { width: 60, now: 0 });
    expect(renderBlock(block, { width: 60, now: 5000 })).toBe(lines);
    expect(renderBlock(block, { width: 61, now: 0 })).not.toBe(lines);
  }
});

test("no block is too wide or holds a control character, whatever it is given", () =>
  forAll(150, (random) => {
    const parts = [
      "word ",
      "\n",
      "\t",
      "\r",
      "你好",
      "👍🏽",
      "error",
      "y".repeat(70),
      "\x1b[2J",
      "\x1b]52;c;eA==\x07",
      "\x9b",
      "\ud83d",
    ];
    const text = () => random.text(25, parts);
    const file = () =>
      change(
        text(),
        random.int(1, 99_999),
        random.list(8, () => random.pick(["+", "-", " "]) + text()),
      );
    const stage = new Stage();
    stage.prompt(text());
    stage.emit({ type: "reasoning", text: text() }, { type: "text", text: text() });
    for (const name of ["Read", "Grep", "Bash", text()])
      stage.start(name, text())(text(), {
        status: random.pick(["ok", "failed", "denied", "interrupted"] as const),
        display: { summary: text(), exitCode: 1 },
      });
    stage.edit(file());
    stage.log({ kind: "changes", callId: "c", files: [file()], more: 1 });
    stage.log({ kind: "compaction", trigger: "auto", summary: text(), tokensBefore: 30_000, messages: [] });
    stage.emit({
      type: "view",
      view: {
        kind: "table",
        title: text(),
        columns: random.pick([undefined, [text(), text()]]),
        rows: [[text(), text()]],
      },
    });
    stage.emit({ type: "notice", level: "warning", message: text(), fix: text(), detail: text() });
    stage.emit({ type: "retry", failure: { kind: "cut", message: text() }, attempt: 1, waitMs: 900 });
    if (random.chance()) stage.end();
    const width = random.int(16, 130);
    for (const line of stage.lines({ width, expanded: random.chance(), color: random.chance() })) {
      expect(spansWidth(line.spans), toText([line])).toBeLessThanOrEqual(width);
      expect(line.spans.map((span) => span.text + (span.link ?? "")).join("")).not.toMatch(/[\p{Cc}\p{Cs}]/u);
    }
  }));

test("only the latest automatic turns stay on show, and all of the user's own", () => {
  const stage = new Stage();
  stage.prompt("mine");
  stage.end();
  for (let run = 1; run <= 103; run++) {
    stage.emit({ type: "turn-start" });
    stage.log({ kind: "user", content: [{ type: "text", text: `run ${run}.` }], automatic: true });
    stage.reply("fine");
    stage.end();
  }
  const screen = stage.screen();
  expect(screen.match(/mine|Earlier automatic|run \d+/g).slice(0, 3)).toEqual(["mine", "Earlier automatic", "run 4"]);
  expect(screen.match(/fine/g)).toHaveLength(100);
});

test.each([false, true])("old blocks are packed, and look as they did (quiet: %p)", (quiet) => {
  const [whole, packed] = [{}, { pack: packBlocks }].map((options) => {
    const stage = new Stage([], options);
    stage.emit({ type: "status", change: { quiet } });
    for (const steps of [200, ...Array(150).fill(2)]) {
      stage.prompt(`go for ${steps}`);
      for (let step = 0; step < steps; step++) {
        stage.emit({ type: "reasoning", text: "Hm.\nYes." }, { type: "text", text: `Step **${step}** 你好` });
        stage.reply(`Step **${step}** 你好`);
        stage.start("Read", "a.png")("", { content: [{ type: "image", mediaType: "image/png", data: "AAAA" }] });
        stage.start("Bash", "make")("for the model", { display: { exitCode: 0, data: { stdout: `made ${step}` } } });
        stage.edit(FIX);
        stage.emit({ type: "step-start", model: "m" });
      }
      stage.reply("Done.");
      stage.end();
    }
    return stage;
  });
  const all = packed.transcript.blocks.flatMap((block) => (block.kind === "steps" ? block.blocks : [block]));
  expect(all.filter(({ kind }) => kind === "packed").length / all.length).toBeGreaterThan(0.5);
  for (const expanded of [false, true]) expect(packed.lines({ expanded })).toEqual(whole.lines({ expanded }));
});

test("a command's late changes go under its call, unless that has been printed", () => {
  const play = (redraws: boolean) => {
    const stage = new Stage([], { redraws });
    stage.prompt("go");
    stage.bash("make", "");
    stage.reply("Built.");
    stage.log({ kind: "changes", callId: "call1", files: [change("out.c", 1, ["+y"])], more: 0 });
    return stage;
  };
  expect(play(true).screen()).toMatch(/Bash\(make\).*\n {2}out\.c.*\n {2}1 \+ y\n\n {2}Built\./);
  expect(play(false).screen()).toMatch(/Built\.\n\n± make +changed 1 file\n {2}out\.c/);
  expect(new Stage(play(false).entries).screen()).toMatch(/out\.c[\s\S]*Built\.\n\n {2}1 file \+1 · make: exit 0\n$/);
});

test("stopping a retry leaves its cause on show", () => {
  const stage = new Stage();
  stage.prompt("go");
  stage.emit({
    type: "retry",
    failure: { kind: "network", message: "Cannot reach it." } as never,
    attempt: 1,
    waitMs: 9,
  });
  stage.end({ outcome: "interrupted" });
  expect(stage.screen()).toMatch(/! Cannot reach it\.\n {2}Your message is kept\.\n\n {2}Interrupted/);
});

test("added lines take their syntax colours and keep their marked words", () => {
  const highlighter = {
    version: 0,
    highlight: (language: string, lines: readonly string[]) =>
      language === "py"
        ? lines.map((text) => [{ text: text.slice(0, 6), fg: "keyword" as const }, { text: text.slice(6) }])
        : undefined,
  };
  const files = [change("src/a.py", 1, ["-return a + b", "+return a + c"])];
  const [, removed, added] = renderView({ kind: "diff", files }, { width: 40, highlighter });
  expect(removed?.spans.some(({ fg }) => fg === "keyword")).toBe(false);
  expect(added?.spans).toContainEqual({ text: "return", fg: "keyword", bg: "diff_add_bg" });
  expect(added?.spans).toContainEqual(expect.objectContaining({ text: "c", fg: "diff_add", bg: "diff_add_word_bg" }));
});

test("in a wide window, a diff ends in the same column as its call's outcome", () => {
  const stage = new Stage([], { redraws: true });
  stage.bash("make", "");
  stage.log({ kind: "changes", callId: "call1", files: [change("out.c", 1, ["+y"])], more: 0 });
  expect(stage.lines({ width: 160 }).map(({ spans }) => spansWidth(spans))).toEqual([0, 100, 100, 100]);
});
