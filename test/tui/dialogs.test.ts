import { expect, test } from "bun:test";
import { call } from "../support/index.ts";
import { openTerminal } from "../support/terminal.ts";
import { App, drafts, gate, IDLE, inBothModes, numbered } from "./modes.ts";

const TOUCH = call("Bash", { command: "touch made" });
const QUESTION = "Run this command?";

inBothModes((open) => {
  test("enter approves, and the dialog leaves only its tool row", async () => {
    await using app = new App({ script: [TOUCH, "Made."] });
    const terminal = await open(app, ["go"]);
    await terminal.asked(QUESTION);
    expect(app.exists("made")).toBe(false);
    terminal.press("enter");
    await terminal.sees("Made.");
    expect(app.exists("made")).toBe(true);
    expect(terminal.allLines.join("\n")).not.toContain(QUESTION);
  });

  test("a draft keeps the keys, and the enter that sends it cannot approve, even doubled", async () => {
    const touch = gate(TOUCH);
    await using app = new App({ script: [touch.step] });
    const terminal = await open(app, ["go"]);
    await app.server.request(0);
    terminal.type("wait ");
    await drafts(terminal, "> wait");
    touch.release();
    await terminal.asked(QUESTION);
    terminal.type("1e2");
    await drafts(terminal, "> wait 1e2");
    terminal.press("enter", "enter");
    await terminal.sees(/> wait 1e2 +next step/);
    await terminal.asked("> 1 Yes");
    terminal.press("esc");
    await drafts(terminal, "> wait 1e2");
    await terminal.loses("esc stops");
    expect(app.exists("made")).toBe(false);
    expect(app.server.requests).toHaveLength(1);
  });

  test("a long change opens at its top and scrolls under pinned choices", async () => {
    await using app = new App({ script: [call("Write", { file_path: "list.md", content: numbered(80) })] });
    const terminal = await open(app, ["go"]);
    await terminal.asked("row 1.");
    const choices = terminal.find("> 1 Yes");
    expect(terminal.screen).toMatch(/↓ \d+ more lines/);
    terminal.press(...Array(12).fill("pgdn"));
    await terminal.sees("row 80.");
    expect(terminal.find("> 1 Yes")).toEqual(choices);
    expect(terminal.screen).toMatch(/^\? /m);
  });
});

test("a denial carries feedback to the model", async () => {
  await using app = new App({ script: [TOUCH, "Understood."] });
  const terminal = await openTerminal(app, ["go"]);
  await terminal.asked(QUESTION);
  terminal.press("up");
  terminal.send("use 1 temp file");
  await terminal.sees("Understood.");
  expect((await app.server.request(1)).lastResult).toContain("use 1 temp file");
  expect(app.exists("made")).toBe(false);
});

test("feedback that esc cuts short moves to the prompt", async () => {
  await using app = new App({ script: [TOUCH] });
  const terminal = await openTerminal(app, ["go"]);
  await terminal.asked(QUESTION);
  terminal.press("up");
  terminal.type("rather use");
  terminal.press("esc");
  await drafts(terminal, "> rather use");
  expect(app.exists("made")).toBe(false);
});

test("typing at an approval begins a draft", async () => {
  await using app = new App({ script: [TOUCH] });
  const terminal = await openTerminal(app, ["go"]);
  await terminal.asked(QUESTION);
  terminal.type("yes, 1 moment");
  await drafts(terminal, "> yes, 1 moment");
  expect(terminal.screen).toContain(QUESTION);
});

test("y and n answer once they are bound", async () => {
  const bindings = [{ context: "Confirmation", bindings: { y: "confirm:yes", n: "confirm:no" } }];
  await using app = new App({
    homeFiles: { ".chanto/keybindings.json": JSON.stringify({ bindings }) },
    script: [TOUCH, call("Bash", { command: "touch other" })],
  });
  const terminal = await openTerminal(app, ["go"]);
  await terminal.asked(QUESTION);
  terminal.press("y");
  await terminal.asked(/^ +touch other/m);
  terminal.press("n");
  await terminal.sees(IDLE);
  expect([app.exists("made"), app.exists("other")]).toEqual([true, false]);
});

test("e amends an edit: saving approves, and quitting does not", async () => {
  await using app = new App({
    files: { edit: '#!/bin/sh\nif [ -e tried ]; then echo mine > "$1"; else touch tried; fi\n' },
    script: [call("Write", { file_path: "note.txt", content: "theirs\n" }), "Written."],
  });
  const terminal = await openTerminal(app, ["go"], { env: { EDITOR: "./edit" } });
  await terminal.asked("e amends");
  terminal.press("e");
  await terminal.sees("Not saved");
  expect(app.exists("note.txt")).toBe(false);
  terminal.press("e");
  await terminal.sees("Written.");
  expect(app.read("note.txt")).toBe("mine\n");
});

test("a picker filters as you type", async () => {
  await using app = new App();
  const terminal = await openTerminal(app);
  terminal.send("/theme");
  await terminal.sees("Type to filter");
  terminal.type("gruv");
  await terminal.loses("dracula");
  await terminal.sees("> gruvbox");
  terminal.press("enter");
  await terminal.sees(IDLE);
  expect(terminal.screen).toContain("gruvbox");
});

test("esc esc offers the earlier prompts to rewind to", async () => {
  await using app = new App({ script: ["Answered."] });
  const terminal = await openTerminal(app, ["my question"]);
  await terminal.sees("Answered.");
  await terminal.loses("esc stops");
  terminal.type("\x1b\x1b");
  await terminal.sees(/^\? [\s\S]*my question/m);
});
