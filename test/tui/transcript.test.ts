import { expect, test } from "bun:test";
import { call, chantoCommand, eventually, writeFiles } from "../support/index.ts";
import { openTerminal, terminalWith } from "../support/terminal.ts";
import { App, gate, IDLE, inBothModes, numbered } from "./modes.ts";

const COUNT = call("Bash", { command: "seq 101 140" });

inBothModes((open, flags) => {
  test("a turn reads the same in both modes, at each width", async () => {
    await using app = new App({
      files: { "cart.py": "net = gross - discount\n" },
      script: [
        call("Read", { file_path: "cart.py" }),
        call("Edit", { file_path: "cart.py", old_string: "- discount", new_string: "* rate" }),
        "折扣是按分扣除的，现在改成了比例 🎉 and the total comes out right again.",
      ],
    });
    const terminal = await open(app, ["--mode=acceptEdits", "fix it"], { columns: 60 });
    const turn = () =>
      terminal.screen
        .replace(/^[\s\S]*(?=> fix it)/, "")
        .replace(/\d+\.\ds/, "0.0s")
        .split(/\n+─/)[0];
    await terminal.sees("/undo");
    await terminal.loses("esc stops");
    expect(turn()).toMatchSnapshot();
    terminal.resize(40, 24);
    await terminal.sees(/^─{40}\n> Ask.*\n─{40}\naccept edits.*%[^\n]*$/m);
    expect(turn()).toMatchSnapshot();
    expect(terminal.screen.match(/> Ask/g)).toHaveLength(1);
  });

  test("500 streamed lines arrive in whole frames, and the scrollback is never erased", async () => {
    await using app = new App({ script: [{ text: numbered(500), chunkChars: 60, paceMs: 3 }] });
    const terminal = await open(app, ["go"]);
    await terminal.sees("row 500.");
    await terminal.loses("esc stops");
    expect(terminal.output).not.toContain("\x1b[3J");
    expect(terminal.output).not.toContain("\x1b[2J");
    const outsideFrames = terminal.output.split("\x1b[?2026h").map((part) => part.split("\x1b[?2026l")[1] ?? "");
    expect(outsideFrames.join("")).not.toContain("row");
    const rows = terminal.allLines.flatMap((line) => /row (\d+)\./.exec(line)?.[1] ?? []).map(Number);
    const first = flags.length > 0 ? 1 : (rows[0] ?? 0);
    expect(rows).toEqual(Array.from({ length: 501 - first }, (_, index) => first + index));
    expect(terminal.allLines.filter((line) => line.includes(IDLE))).toHaveLength(1);
  });

  test("code gets its colours", async () => {
    await using app = new App({ script: ["```ts\nconst answer = 42;\n```"] });
    const terminal = await open(app, ["go"]);
    await terminal.sees("const answer");
    await terminal.until(() => {
      const { column, row } = terminal.find("const answer");
      return terminal.emulator.buffer.active.getLine(row)?.getCell(column)?.isFgRGB();
    });
  });

  test("ctrl+o shows folded output", async () => {
    await using app = new App({ script: [COUNT, "Counted."] });
    const terminal = await open(app, ["--allowedTools=Bash", "go"], { rows: 60 });
    await terminal.sees("Counted.");
    expect(terminal.screen).not.toMatch(/ 120$/m);
    terminal.press("ctrl+o");
    await terminal.sees(/ 120$/m);
  });

  test("/clear starts afresh, and only inline mode keeps the old turn above", async () => {
    await using app = new App({ script: ["Old answer.", "New answer."] });
    const terminal = await open(app, ["go"]);
    await terminal.sees("Old answer.");
    await terminal.loses("esc stops");
    terminal.send("/clear");
    terminal.send("again");
    await terminal.sees("New answer.");
    expect(terminal.allLines.filter((line) => line.includes("Old answer."))).toHaveLength(flags.length);
  });

  test("a tiny window loses nothing", async () => {
    await using app = new App({ script: ["An answer."] });
    const terminal = await open(app, ["go"]);
    await terminal.sees("An answer.");
    terminal.resize(6, 2);
    terminal.type("still here");
    await Bun.sleep(300);
    terminal.resize(80, 24);
    await terminal.sees(/^> still here\n─{80}/m);
    expect(terminal.allLines.join("\n")).toContain("An answer.");
  });
});

test.each([3, 40])("inline mode keeps the %d lines that the shell printed, through a resize too", async (count) => {
  await using app = new App({ script: ["Answered."] });
  const script = `seq -f line%g ${count}; "$@"`;
  const terminal = terminalWith(app, ["sh", "-c", script, "sh", ...chantoCommand(), "--inline", "go"]);
  const kept = () => terminal.allLines.filter((line) => line.startsWith("line"));
  const printed = Array.from({ length: count }, (_, index) => `line${index + 1}`);
  await terminal.sees("Answered.");
  await terminal.loses("esc stops");
  expect(kept()).toEqual(printed);
  terminal.resize(100, 24);
  await terminal.sees(/^chanto .*\n\n> go\n\n {2}Answered\.[\s\S]*─{100}/);
  expect(kept()).toEqual(printed);
  expect(terminal.allLines.filter((line) => line.includes(IDLE))).toHaveLength(1);
});

test("a view that is scrolled up stays put while more arrives", async () => {
  const more = gate({ text: numbered(100, "late"), chunkChars: 100, paceMs: 2 });
  await using app = new App({
    files: { a: "" },
    script: [{ text: numbered(100), calls: [{ name: "Read", input: { file_path: "a" } }] }, more.step],
  });
  const terminal = await openTerminal(app, ["go"]);
  await terminal.sees("Read(a)");
  terminal.press("pgup");
  terminal.wheel("up");
  await terminal.sees("more below");
  await Bun.sleep(100);
  const top = terminal.lines.slice(0, 15);
  more.release();
  await terminal.loses("esc stops");
  expect(terminal.lines.slice(0, 15)).toEqual(top);
  terminal.press("ctrl+home");
  await terminal.sees("> go");
  terminal.press("ctrl+end");
  await terminal.sees("late 100.");
  expect(terminal.screen).not.toContain("more below");
});

test("a click unfolds one block, and another opens a link", async () => {
  await using app = new App({ script: [COUNT, "See [the docs](https://example.com/docs)."] });
  const opener = `#!/bin/sh\necho "$1" > ${app.path("opened")}\n`;
  writeFiles(app.bin, { "xdg-open": opener, open: opener });
  const terminal = await openTerminal(app, ["--allowedTools=Bash", "go"]);
  await terminal.sees("the docs");
  terminal.drag(terminal.find("the docs"));
  expect(await eventually(() => app.exists("opened") && app.read("opened"))).toBe("https://example.com/docs\n");
  const heading = terminal.find("Bash(");
  terminal.drag(heading);
  await terminal.sees(/ 105$/m);
  expect(terminal.find("Bash(")).toEqual(heading);
  terminal.drag(heading);
  await terminal.loses(/ 105$/m);
});

test("ctrl+f walks through the matches, those in folded output too", async () => {
  await using app = new App({ script: [COUNT, `Around 117 or so.\n\n${numbered(60)}`] });
  const terminal = await openTerminal(app, ["--allowedTools=Bash", "go"]);
  await terminal.sees("row 60.");
  terminal.press("ctrl+f");
  terminal.type("117");
  await terminal.sees("Around 117");
  const { column, row } = terminal.find("117 or");
  const match = terminal.emulator.buffer.active.getLine(row)?.getCell(column);
  expect([match?.isInverse() !== 0, match?.isFgRGB(), match?.isBgDefault()]).toEqual([true, true, true]);
  terminal.press("up");
  await terminal.sees(/ 116\n +117\n +118/);
  terminal.press("up");
  await terminal.sees("No older match");
  terminal.press("down");
  await terminal.sees("Around 117");
  terminal.type("zz");
  await terminal.sees("No match");
  terminal.press("esc");
  await terminal.sees(IDLE);
});

test("a selection copies as it was written, without gutters or wrapping", async () => {
  const code = "def total():\n\treturn sum(item.price * item.quantity for item in cart.items if item)\nend";
  await using app = new App({ script: [`\`\`\`python\n${code}\n\`\`\``] });
  const terminal = await openTerminal(app, ["go"], { columns: 50 });
  await terminal.sees("↪");
  await terminal.loses("esc stops");
  terminal.drag({ ...terminal.find("  end"), column: 30 }, { ...terminal.find("def"), column: 0 });
  await terminal.sees("Copied 3 lines");
  expect(terminal.clipboard).toBe(code);
  const word = terminal.find("item.price");
  terminal.drag(word);
  terminal.drag(word);
  await terminal.until(() => terminal.clipboard === "item.price");
  terminal.send("/copy");
  await terminal.until(() => terminal.clipboard.startsWith("```python"));
});

test("f2 hands the mouse to the terminal and takes it back", async () => {
  await using app = new App();
  const terminal = await openTerminal(app);
  terminal.press("f2");
  await terminal.until(() => !terminal.modes.includes("mouse"));
  terminal.press("ctrl+s");
  await terminal.until(() => terminal.modes.includes("mouse"));
});
