import { afterEach, describe, expect, jest, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Desktop } from "../../src/frontends/tui/desktop/desktop.ts";
import type { EventBody } from "../../src/protocol/event.ts";
import type { Interaction } from "../../src/protocol/interaction.ts";
import type { DesktopSettings } from "../../src/protocol/requests/terminal.ts";
import type { TurnResult } from "../../src/protocol/turn.ts";
import { eventually, Scratch, writeFiles } from "../support/index.ts";
import { eventOf, STATUS, turnResult } from "../view/stage.ts";

const APPROVAL = {
  id: "q",
  kind: "permission",
  question: "Run this command?",
  name: "Bash",
  label: "ls",
} as Interaction;

function desk(settings: Partial<DesktopSettings> = {}, env: Record<string, string | undefined> = {}) {
  const written: string[] = [];
  const desktop = new Desktop({
    write: (text) => written.push(text),
    settings: { notifications: "osc9", notifyAfterSecs: 30, sound: "off", tabStatus: "auto", ...settings },
    status: { ...STATUS, busy: true },
    animations: false,
    env,
  });
  const emit = (...events: EventBody[]) => {
    for (const event of events) desktop.apply(eventOf(event));
  };
  return {
    desktop,
    written,
    emit,
    with: (start: string) => written.filter((text) => text.includes(`\x1b]${start};`)),
    turn: (result: Partial<TurnResult> = {}) =>
      emit(
        { type: "step-start", model: "m" },
        { type: "turn-end", result: turnResult({ durationMs: 31_000, ...result }) },
      ),
  };
}

afterEach(() => jest.useRealTimers());

describe("a finished turn", () => {
  test.each([
    ["in the background", false, {}, {}, 1],
    ["where focus is not reported", undefined, {}, {}, 1],
    ["in front", true, {}, {}, 0],
    ["that was short", false, { durationMs: 29_000 }, {}, 0],
    ["that the user stopped", false, { outcome: "interrupted" }, {}, 0],
    ["with notify_after_secs = 0", false, {}, { notifyAfterSecs: 0 }, 0],
  ] as const)("%s", (_, focused, result, settings, count) => {
    const user = desk(settings);
    if (focused !== undefined) user.desktop.focus(focused);
    user.turn(result);
    expect(user.with("9")).toHaveLength(count);
  });

  test.each([
    [{ TERM_PROGRAM: "iTerm.app" }, "\x1b]9;Finished after 31s: a; b c\x07"],
    [{ VTE_VERSION: "7600" }, "\x1b]777;notify;Chanto;Finished after 31s: a, b c\x07"],
    [
      { TMUX: "1", TERM_PROGRAM: "tmux", KITTY_WINDOW_ID: "1" },
      "\x1bPtmux;\x1b\x1b]9;Finished after 31s: a; b c\x07\x1b\\",
    ],
    [{ TERM: "xterm" }, "\x07"],
  ])("notifies %j in its own way, on one clean line", (env, sequence) => {
    const user = desk({ notifications: "auto" }, env);
    user.turn({ text: "a; b\x1b]52;c;eA==\x07\nc" });
    expect(user.written).toContain(sequence);
  });

  test("runs the system's notifier and plays the sound", async () => {
    await using scratch = new Scratch();
    const record = (name: string) => `#!/bin/sh\necho "$@" > ~/${name}.part; mv ~/${name}.part ~/${name}`;
    writeFiles(scratch.bin, { "terminal-notifier": record("note"), paplay: record("sound"), afplay: record("sound") });
    desk({ notifications: "system", sound: "/sounds/a b.wav" }, scratch.env).turn({ text: "$(x)" });
    const read = (name: string) =>
      existsSync(join(scratch.home, name)) && readFileSync(join(scratch.home, name), "utf8");
    expect(await eventually(() => read("note"))).toBe("-title Chanto -message Finished after 31s: $(x)\n");
    expect(await eventually(() => read("sound"))).toBe("/sounds/a b.wav\n");
  });
});

describe("a waiting question", () => {
  test("notifies once, when the user is or goes away", () => {
    jest.useFakeTimers();
    const user = desk({ notifyAfterSecs: 0 });
    user.desktop.focus(true);
    user.emit({ type: "interaction", interaction: APPROVAL });
    jest.advanceTimersByTime(60_000);
    expect(user.with("9")).toEqual([]);
    for (const focused of [false, true, false]) user.desktop.focus(focused);
    expect(user.with("9")).toEqual(["\x1b]9;Waiting for you: Run this command? Bash(ls)\x07"]);
    user.emit({ type: "interaction", interaction: { ...APPROVAL, id: "next" } });
    expect(user.with("9")).toHaveLength(2);
  });

  test("notifies after six seconds unanswered where focus is not reported", () => {
    jest.useFakeTimers();
    const user = desk();
    user.emit({ type: "interaction", interaction: APPROVAL });
    jest.advanceTimersByTime(5999);
    user.emit({ type: "interaction-end", id: "q" }, { type: "interaction", interaction: APPROVAL });
    jest.advanceTimersByTime(5999);
    expect(user.with("9")).toHaveLength(0);
    jest.advanceTimersByTime(1);
    expect(user.with("9")).toHaveLength(1);
  });
});

describe("the tab", () => {
  test("reports each change of state once, and gets its title back", () => {
    const user = desk({}, { TERM_PROGRAM: "ghostty" });
    user.emit(
      { type: "step-start", model: "m" },
      { type: "interaction", interaction: APPROVAL },
      { type: "interaction-end", id: "q" },
    );
    user.turn();
    user.turn({ outcome: "failed" });
    user.desktop.close();
    const blocked = `blocked:app=chanto:kind=permission:msg=${btoa("Run this command? Bash(ls)")}`;
    const states = [
      "working:app=chanto",
      blocked,
      ...["working", "done", "working", "error"].map((state) => `${state}:app=chanto`),
    ];
    expect(user.with("7501")).toEqual(states.map((state) => `\x1b]7501;state=${state}\x1b\\`));
    expect(user.with("0")).toContain("\x1b]0;✓ chanto · shop\x07");
    expect([user.written[0]?.slice(0, 7), user.written.at(-1)?.slice(-7)]).toEqual(["\x1b[22;0t", "\x1b[23;0t"]);
  });

  test.each([
    ["auto", { TERM: "xterm" }, false],
    ["auto", { TERM: "xterm-ghostty", TMUX: "1" }, false],
    ["on", { TERM: "xterm" }, true],
    ["off", { TERM: "xterm-ghostty" }, false],
    ["on", { CLAUDE_CODE_DISABLE_TERMINAL_TITLE: "1" }, false],
  ] as const)("with %s in %j reports: %p", (tabStatus, env, reports) => {
    const user = desk({ tabStatus }, env);
    user.turn();
    expect(user.with("7501").length > 0).toBe(reports);
  });
});
