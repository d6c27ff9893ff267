import { expect, test } from "bun:test";
import { call, chantoCommand, eventually, needs, SOURCE_COMMAND, stallAfter } from "../support/index.ts";
import { openTerminal, terminalWith } from "../support/terminal.ts";
import { App, drafts, IDLE, inBothModes } from "./modes.ts";

const alive = (pid: number) =>
  Bun.spawnSync(["ps", "-o", "stat=", "-p", `${pid}`])
    .stdout.toString()
    .trim()
    .replace(/^Z.*/, "") !== "";

inBothModes((open, flags) => {
  test("leaving restores the terminal, keeps the answer in view and says how to resume", async () => {
    await using app = new App({ script: ["The **answer** is 42."] });
    const terminal = await open(app, ["ask"]);
    await terminal.sees("The answer is 42.");
    await terminal.loses("esc stops");
    expect(terminal.modes).toEqual(expect.arrayContaining(["raw", "bracketed paste", "keyboard flags"]));
    terminal.send("/exit");
    expect(await terminal.exited()).toBe(0);
    expect(terminal.modes).toEqual([]);
    expect(terminal.screen.match(/The answer is 42\./g)).toHaveLength(1);
    expect(terminal.screen).not.toContain(IDLE);
    const [, id = ""] = /chanto -r (\w+)$/.exec(terminal.screen) ?? [];
    await (await open(app, ["-r", id])).sees("The answer is 42.");
  });

  test("SIGTERM saves the turn and the draft, and restores the terminal", async () => {
    await using app = new App({ script: [stallAfter("Half")] });
    const terminal = await open(app, ["explain"]);
    await terminal.sees("Half");
    terminal.type("unsent words");
    await terminal.sees("unsent words");
    terminal.process.kill("SIGTERM");
    expect(await terminal.exited()).toBe(143);
    expect(terminal.modes).toEqual([]);
    const again = await open(app, ["-c"]);
    await again.sees("Half");
    again.press("up");
    await drafts(again, "> unsent words");
  });

  test("a crash restores the terminal and says what happened", async () => {
    await using app = new App({ files: { "bomb.js": 'process.on("SIGUSR2", () => { throw new Error("Boom"); });' } });
    // From the source, since the executable loads no outside code.
    const terminal = terminalWith(app, [...SOURCE_COMMAND, ...flags], { env: { BUN_OPTIONS: "--preload ./bomb.js" } });
    await terminal.sees(IDLE);
    terminal.process.kill("SIGUSR2");
    expect(await terminal.exited()).toBe(1);
    expect(terminal.modes).toEqual([]);
    expect(terminal.screen).toContain("Boom");
  });

  test("ctrl+z gives the shell a clean terminal, and fg brings the draft back", async () => {
    await using app = new App();
    const script = 'set -m; "$@"; echo stopped; read line; fg';
    const terminal = terminalWith(app, ["bash", "-c", script, "bash", ...chantoCommand(), ...flags]);
    await terminal.sees(IDLE);
    terminal.type("draft");
    terminal.press("ctrl+z");
    await terminal.sees(/^stopped/m);
    expect(terminal.modes).toEqual([]);
    expect(terminal.screen).not.toContain("─");
    terminal.resize(70, 20);
    terminal.press("enter");
    await terminal.until(() => terminal.modes.includes("bracketed paste"));
    terminal.type(" kept");
    await drafts(terminal, "> draft kept");
    await terminal.sees(/^─{70}\n.*%[^\n]*$/m);
    if (flags.length > 0) expect(terminal.allLines).toContain("stopped");
    terminal.press("ctrl+c", "ctrl+c");
    expect(await terminal.exited()).toBe(0);
  });

  test("the editor gets a clean terminal and the draft", async () => {
    await using app = new App({ files: { edit: '#!/bin/sh\necho editing; read word; echo " $word" >> "$2"\n' } });
    const terminal = await open(app, [], { env: { VISUAL: "./edit --wait" } });
    terminal.type("hello");
    terminal.press("ctrl+x", "ctrl+e");
    await terminal.sees("editing");
    expect(terminal.modes).toEqual([]);
    terminal.send("world");
    await drafts(terminal, "> hello world");
    expect(terminal.modes).toContain("raw");
  });

  test("closing the terminal saves the session and ends its commands", async () => {
    await using app = new App({ script: [call("Bash", { command: "echo begun; exec sleep 98765" })] });
    const terminal = await open(app, ["--allowedTools=Bash", "wait a while"]);
    await terminal.sees("↳ begun");
    const sleeper = Number(Bun.spawnSync(["pgrep", "-n", "-fx", "sleep 98765"]).stdout);
    expect(alive(sleeper)).toBe(true);
    terminal.hangUp();
    await terminal.exited();
    await eventually(() => !alive(sleeper));
    await (await open(app, ["-c"])).sees("> wait a while");
  });

  test("an idle screen writes nothing", async () => {
    await using app = new App({ script: ["Done."] });
    const terminal = await open(app, ["go"]);
    await terminal.sees("Done.");
    await terminal.loses("esc stops");
    await Bun.sleep(500);
    terminal.output = "";
    await Bun.sleep(1200);
    expect(terminal.output).toBe("");
  });
});

test("an editor that fails leaves the draft alone", async () => {
  await using app = new App();
  const terminal = await openTerminal(app, [], { env: { EDITOR: "no-such-editor" } });
  terminal.type("keep me");
  terminal.press("ctrl+g");
  await terminal.sees("The editor (no-such-editor) exited with 127");
  await drafts(terminal, "> keep me");
});

test("the auto theme follows the terminal's background, and the cursor keeps the user's colour", async () => {
  await using app = new App();
  for (const background of ["dark", "light"] as const) {
    const terminal = await openTerminal(app, [], { background });
    const red = () => (terminal.emulator.buffer.active.getLine(0)?.getCell(0)?.getFgColor() ?? 0) >> 16;
    await terminal.until(() => red() > 0x40 === (background === "dark"));
    await terminal.until(() => terminal.output.lastIndexOf("\x1b]112") > terminal.output.lastIndexOf("\x1b]12;"));
  }
});

test("with NO_COLOR no character has a colour, and a list still shows its choice", async () => {
  await using app = new App({ env: { NO_COLOR: "1" } });
  const terminal = await openTerminal(app);
  terminal.type("/compac");
  await terminal.sees("> /compact ");
  const buffer = terminal.emulator.buffer.active;
  const cells = terminal.lines.flatMap((line, row) => [...line].map((_, x) => buffer.getLine(row)?.getCell(x)));
  expect(cells.filter((cell) => cell?.getChars().trim() && !(cell.isFgDefault() && cell.isBgDefault()))).toEqual([]);
  expect(buffer.getLine(terminal.find("> /compact ").row)?.getCell(3)?.isInverse()).toBeTruthy();
});

test("with animations off the spinner holds one frame", async () => {
  await using app = new App({ script: [stallAfter("Hm")] });
  const terminal = await openTerminal(app, ["--no-animations", "go"]);
  await terminal.sees(/ 1s · .*esc stops/);
  expect(new Set(terminal.output.match(/[⠀-⣿]/g)).size).toBe(1);
});

needs("unshare")("it starts where the temp folder is noexec", async () => {
  await using app = new App({ env: { BUN_TMPDIR: undefined } });
  const script = 'mount -t tmpfs -o noexec tmpfs "$TMPDIR" && exec "$@"';
  const terminal = terminalWith(app, ["unshare", "-rm", "sh", "-c", script, "sh", ...chantoCommand()]);
  await terminal.sees(IDLE);
  terminal.press("ctrl+d");
  expect(await terminal.exited()).toBe(0);
});
