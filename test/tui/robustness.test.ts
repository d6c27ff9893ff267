import { expect, spyOn, test } from "bun:test";
import { Dialogs } from "../../src/frontends/tui/dialogs/dialogs.ts";
import { findIn } from "../../src/frontends/tui/transcript/search.ts";
import { paragraphs } from "../../src/view/wrap.ts";
import { call, Random } from "../support/index.ts";
import { App, inBothModes, numbered } from "./modes.ts";

test.each([
  ["the model", "call-1", false, false],
  ["the model, just after a command", "call-1", true, false],
  ["the session", undefined, false, false],
  ["the command that was just sent", undefined, true, true],
])("a key that comes as a question from %s appears", (_who, callId, commanded, answers) => {
  using clock = spyOn(performance, "now").mockReturnValue(1000);
  const interactions = [{ kind: "select", id: "1", title: "Which?", options: [], callId }];
  const dialogs = new Dialogs({ session: { interactions } } as never, { empty: true, commanded } as never);
  dialogs.sync();
  clock.mockReturnValue(1200);
  expect(dialogs.takesKey()).toBe(answers);
  clock.mockReturnValue(1300);
  expect(dialogs.takesKey()).toBe(true);
});

test("a search finds words across a wrapped line, in any letter case", () => {
  expect(findIn(paragraphs("one two Three (4)\nthree", 8), "two three")).toEqual([
    [
      { row: 0, from: 4, to: 7 },
      { row: 1, from: 0, to: 5 },
    ],
  ]);
});

// No shell lines, commands, editor or ways to quit.
const KEYS = `a b 1 2 3 @ ? space enter enter tab backspace delete esc up down left right home end pgup pgdn ctrl+home
  ctrl+end ctrl+a ctrl+k ctrl+u ctrl+w ctrl+y ctrl+o ctrl+t ctrl+r ctrl+f ctrl+j alt+b alt+d ctrl+_`.split(/\s+/);

inBothModes((open) => {
  test("random keys, clicks, pastes and sizes never bring it down", async () => {
    const replies = [call("Write", { file_path: "a.ts", content: numbered(30) }), `# 你好\n${numbered(30)}`];
    await using app = new App({
      files: { "ab.txt": "" },
      config: "copy_on_select = false",
      script: Array(100).fill(replies).flat(),
    });
    const terminal = await open(app, ["go"]);
    const random = new Random(42);
    const cell = () => ({ column: random.int(0, 79), row: random.int(0, 23) });
    for (let step = 0; step < 500; step++) {
      const roll = random.next();
      if (roll < 0.02) terminal.resize(random.int(1, 120), random.int(1, 40));
      else if (roll < 0.07) terminal.paste(random.text(200));
      else if (roll < 0.12) terminal.drag(cell(), cell());
      else if (roll < 0.17) terminal.wheel(random.pick(["up", "down"] as const), cell().row);
      else terminal.press(random.pick(KEYS));
      await Bun.sleep(4);
    }
    terminal.resize(80, 24);
    await terminal.sees(/^─.{78}─$/m);
    terminal.process.kill("SIGTERM");
    expect(await terminal.exited()).toBe(143);
    expect(terminal.modes).toEqual([]);
  });
});
