import { expect, test } from "bun:test";
import { call, fail, stallAfter } from "../support/index.ts";
import { openTerminal } from "../support/terminal.ts";
import { App, draftOf, drafts, gate, IDLE, inBothModes, numbered, said } from "./modes.ts";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

inBothModes((open) => {
  test("the real cursor counts wide cells, and backspace takes one grapheme", async () => {
    await using app = new App({ script: ["ok"] });
    const terminal = await open(app);
    terminal.type("你好👍🏽");
    await terminal.sees("👍");
    expect(terminal.cursor).toEqual({ column: 8, row: terminal.find("> ").row });
    terminal.press("backspace");
    await terminal.loses("👍");
    expect(terminal.cursor?.column).toBe(6);
    terminal.press("enter");
    expect(await said(app, 0)).toEndWith("你好");
  });

  test("a paste that arrives in pieces is one draft, and is not sent", async () => {
    await using app = new App();
    const terminal = await open(app);
    for (const piece of ["\x1b[200~one\rt", "wo\rthr\x1b[31mee\x1b[2", "01~"]) {
      terminal.type(piece);
      await Bun.sleep(40);
    }
    await drafts(terminal, "> one\n  two\n  three");
    expect(terminal.screen).not.toContain("esc stops");
  });

  test("each way of asking for a new line gives one", async () => {
    await using app = new App();
    const terminal = await open(app);
    terminal.type("a\x1b[13;2ub\x1b[27;2;13~c\nd\\\re\x1b\rf");
    await drafts(terminal, "> a\n  b\n  c\n  d\n  e\n  f");
  });

  test("the lists of commands and files complete in place, without moving the prompt", async () => {
    await using app = new App({
      git: true,
      files: { "src/cart.py": "PRICE = 41\n", "my notes.md": "" },
      script: ["ok"],
    });
    const terminal = await open(app);
    const { row } = terminal.find(IDLE);
    terminal.type("/compac");
    await terminal.sees("> /compact ");
    expect(terminal.cursor?.row).toBe(row);
    terminal.press("ctrl+u");
    terminal.type("see @crt");
    await terminal.sees(/> cart\.py +src\//);
    expect(terminal.cursor?.row).toBe(row);
    terminal.press("tab");
    terminal.type("@notes");
    await terminal.sees("> my notes.md");
    terminal.press("enter");
    await drafts(terminal, '> see @src/cart.py @"my notes.md"');
    terminal.press("enter");
    expect((await app.server.request(0)).raw).toContain("PRICE = 41");
  });

  test.each([12, 16])("in a window of %d rows, a list is shortened and the prompt stays", async (rows) => {
    await using app = new App({ script: ["ok"] });
    const terminal = await open(app, ["hi"], { columns: 60, rows });
    await terminal.sees(/ok\n+ +[\d.]+s/);
    const { row } = terminal.find(IDLE);
    terminal.type("?");
    await terminal.sees("shows more keys");
    expect(terminal.cursor?.row).toBe(row);
    terminal.press("esc");
    await terminal.loses("more keys");
    terminal.type("/");
    await terminal.sees(/ 1\/\d+/);
    expect(terminal.cursor?.row).toBe(row);
  });

  test("vim's visual mode marks what is selected", async () => {
    await using app = new App({ config: "vim_mode = true" });
    const terminal = await open(app);
    await terminal.sees("INSERT");
    terminal.type("one two");
    terminal.press("esc", "v", "b");
    await terminal.until(() => terminal.screen.includes("VISUAL") && terminal.cursor?.column === 6);
    const line = terminal.emulator.buffer.active.getLine(terminal.allLines.indexOf("> one two"));
    expect([5, 6, 8, 9].map((column) => line?.getCell(column)?.isBgDefault())).toEqual([true, false, false, true]);
    terminal.press("d");
    await drafts(terminal, "> one");
  });

  test("esc stops the turn, keeps the partial reply and returns what was queued", async () => {
    await using app = new App({ script: [stallAfter("Half an ans")] });
    const terminal = await open(app, ["explain"]);
    await terminal.sees("Half an ans");
    terminal.send("and the tests");
    await terminal.sees(/> and the tests +next step/);
    terminal.type("later");
    terminal.press("esc");
    await drafts(terminal, "> and the tests\n  later");
    await terminal.loses("esc stops");
    expect(terminal.screen).toContain("Half an ans");
  });
});

test("a large paste collapses to a tag, is sent whole, and ctrl+o opens it", async () => {
  await using app = new App({ script: ["ok"] });
  const terminal = await openTerminal(app);
  const log = "! first :tada:\n2\n3\n4\n5\n6";
  terminal.paste(log);
  terminal.type(" :tada: `:+1:` a:b:c");
  await drafts(terminal, "> [Pasted text #1 +6 lines] :tada: `:+1:` a:b:c");
  terminal.press("enter");
  expect(await said(app, 0)).toEndWith(`${log} 🎉 \`:+1:\` a:b:c`);
  terminal.paste("a\nb\nc\nd\ne\nf");
  terminal.press("ctrl+o");
  await drafts(terminal, "> a\n  b\n  c\n  d\n  e\n  f");
});

test("collapse_pastes = false inserts every paste as text", async () => {
  await using app = new App({ config: "collapse_pastes = false" });
  const terminal = await openTerminal(app);
  terminal.paste("a\r\nb\r\nc\r\nd\r\ne\r\nf");
  await drafts(terminal, "> a\n  b\n  c\n  d\n  e\n  f");
});

test("a dropped image is attached, and a file that only looks like one stays text", async () => {
  await using app = new App({ files: { "my shot.png": PIXEL, "fake.png": "words" }, script: ["ok"] });
  const terminal = await openTerminal(app);
  terminal.paste(app.path("my shot.png").replace(" ", "\\ "));
  await drafts(terminal, "> [Image #1]");
  terminal.press("enter");
  expect((await app.server.request(0)).messages.flatMap(({ images }) => images)).toHaveLength(1);
  terminal.paste("./fake.png");
  await terminal.sees("could not be attached");
  await drafts(terminal, "> ./fake.png");
});

test("history outlives the session, holds cleared drafts, and can be searched", async () => {
  await using app = new App({ script: ["one done"] });
  const first = await openTerminal(app);
  first.send("fix the cart");
  await first.sees("one done");
  await first.loses("esc stops");
  first.type("never sent");
  first.press("ctrl+c", "ctrl+c");
  expect(await first.exited()).toBe(0);

  const terminal = await openTerminal(app);
  await terminal.sees("Last here");
  terminal.type("new");
  for (const [key, draft] of [
    ["up", "never sent"],
    ["up", "fix the cart"],
    ["down", "never sent"],
    ["down", "new"],
  ] as const) {
    terminal.press(key);
    await drafts(terminal, `> ${draft}`);
  }
  terminal.press("ctrl+r");
  terminal.send("CART fi");
  await drafts(terminal, "> fix the cart");
});

test("mid-turn, enter joins the next step, ctrl+x enter waits, and ↑ takes them back", async () => {
  const read = gate(call("Read", { file_path: "a" }));
  await using app = new App({ files: { a: "x" }, script: [read.step, "first done", "second done"] });
  const terminal = await openTerminal(app, ["go"]);
  await app.server.request(0);
  terminal.send("oops");
  await terminal.sees("↑ edit");
  terminal.press("up");
  await drafts(terminal, "> oops");
  terminal.press("ctrl+u");
  terminal.type("afterwards");
  terminal.press("ctrl+x", "enter");
  terminal.send("meanwhile");
  await terminal.sees(/> afterwards +after this turn.*\n> meanwhile +next step/);
  read.release();
  await terminal.sees("second done");
  expect(await said(app, 1)).toContain("meanwhile");
  expect((await app.server.request(1)).raw).not.toContain("afterwards");
  expect(await said(app, 2)).toEndWith("afterwards");
});

test("ctrl+enter stops the turn and sends at once", async () => {
  await using app = new App({ script: [stallAfter("Wrong way"), "Turned round"] });
  const terminal = await openTerminal(app, ["go"]);
  await terminal.sees("Wrong way");
  terminal.type("no, left");
  terminal.press("ctrl+enter");
  await terminal.sees("Turned round");
  expect(await said(app, 1)).toEndWith("no, left");
});

test("enter on an empty prompt cuts a retry's wait short", async () => {
  await using app = new App({ script: [fail(429, "Slow down", { "retry-after": "50" }), "Through"] });
  const terminal = await openTerminal(app, ["go"]);
  await terminal.sees("enter tries now");
  terminal.press("enter");
  await terminal.sees("Through");
});

test("ctrl+b moves a command to the list of jobs, where x stops it", async () => {
  await using app = new App({ script: [call("Bash", { command: "echo begun; sleep 100" }), "Moved on"] });
  const terminal = await openTerminal(app, ["--allowedTools=Bash", "go"]);
  await terminal.sees("↳ begun");
  terminal.press("ctrl+b");
  await terminal.sees("Moved on");
  await terminal.sees(/⚙ echo begun; sleep 100 · bash_1/);
  terminal.press("down");
  await terminal.sees("x stops");
  terminal.press("x");
  await terminal.loses("⚙");
  expect(draftOf(terminal)).toStartWith(IDLE);
});

test("a shell line looks different, and a mistyped command comes back", async () => {
  await using app = new App();
  const terminal = await openTerminal(app);
  terminal.type("!echo $((6 * 7))");
  await terminal.sees("runs in your shell");
  terminal.press("enter");
  await terminal.sees(/\b42\b/);
  expect(terminal.screen.match(/^> !echo/gm)).toHaveLength(1);
  terminal.send("/compcat now");
  await terminal.sees("Did you mean /compact?");
  await drafts(terminal, "> /compcat now");
});

test("shift+tab changes the mode, and ? lists the keys", async () => {
  await using app = new App();
  const terminal = await openTerminal(app);
  terminal.press("shift+tab");
  await terminal.sees(/^accept edits/m);
  terminal.press("?");
  await terminal.sees(/ctrl\+r +search history/);
  terminal.type("why?");
  await drafts(terminal, "> why?");
  expect(terminal.screen).not.toContain("search history");
});

test("/vim turns on modal editing", async () => {
  await using app = new App();
  const terminal = await openTerminal(app);
  terminal.send("/vim");
  await terminal.sees("INSERT");
  terminal.type("one two three");
  terminal.press("esc", "b", "b", "d", "w");
  await drafts(terminal, "> one three");
  await terminal.sees("NORMAL");
});

test("keybindings apply as soon as they are saved, and their problems are listed", async () => {
  const keys = (bindings: object) => JSON.stringify({ bindings: [{ context: "Chat", bindings }] });
  await using app = new App({
    homeFiles: { ".claude/keybindings.json": keys({ "ctrl+k ctrl+n": "chat:newline", "ctrl+q": "chat:nope" }) },
  });
  const terminal = await openTerminal(app);
  await terminal.sees('there is no action "chat:nope"');
  terminal.press("a", "ctrl+k", "ctrl+n", "b");
  await drafts(terminal, "> a\n  b");

  await Bun.write(
    `${app.chantoHome}/keybindings.json`,
    keys({ "ctrl+k ctrl+n": "chat:clearInput", "ctrl+w": null, "ctrl+c": "chat:submit" }),
  );
  await terminal.sees("ctrl+c is reserved");
  terminal.press("ctrl+w", "c");
  await drafts(terminal, "> a\n  bc");
  terminal.press("ctrl+k", "ctrl+n");
  await terminal.sees(IDLE);
});

inBothModes((open, flags) => {
  test("/help lists the keys in force after the commands", async () => {
    const bindings = { "alt+n": "chat:newline", "alt+enter": null, "alt+p": null, "ctrl+k d": "command:diff", q: 1 };
    await using app = new App({
      homeFiles: { ".chanto/keybindings.json": JSON.stringify({ bindings: [{ context: "Chat", bindings }] }) },
    });
    const terminal = await open(app, [], { rows: 60 });
    await terminal.sees("were left out");
    terminal.send("/help");
    await terminal.sees(/all its arguments\.\s+Keys.*alt\+n, ctrl\+j, shift\+enter +new line.*ctrl\+k d +\/diff/s);
    expect(terminal.screen).not.toContain("pick a model");
    expect(terminal.screen.includes("scroll up a page")).toBe(flags.length === 0);
  });

  test.each([1, 9, 40])("a list leaves the prompt on its row, under %d rows of reply", async (count) => {
    await using app = new App({ script: [numbered(count), "Second answer."] });
    const terminal = await open(app);
    terminal.send("go");
    await terminal.sees(new RegExp(`row ${count}\\.\\s+[\\d.]+s[^\\n]*\\s+─`));
    const { row } = terminal.find(IDLE);
    terminal.type("/re");
    // A command's own name counts for more than another's alias.
    await terminal.sees(/^> \/re[a-z]+ {2}/m);
    expect(terminal.cursor?.row).toBe(row);
    terminal.type("sum");
    await terminal.loses("/rename");
    expect(terminal.cursor?.row).toBe(row);
    terminal.press("ctrl+u");
    await terminal.sees(IDLE);
    expect(terminal.cursor?.row).toBe(row);
    terminal.send("again");
    await terminal.sees("Second answer.");
    expect(terminal.allLines.join("\n")).toMatch(
      new RegExp(`row ${count}\\.\\n\\n.*\\n\\n> again\\n\\n +Second answer`),
    );
  });

  test("the footer stays under a long approval", async () => {
    await using app = new App({ script: [call("Write", { file_path: "a.txt", content: numbered(80) })] });
    const terminal = await open(app);
    terminal.send("go");
    await terminal.sees(/Make this change\?[\s\S]*more lines[\s\S]*1 Yes[\s\S]*^default.*% of/m);
  });
});
