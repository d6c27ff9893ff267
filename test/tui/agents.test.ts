import { expect, test } from "bun:test";
import { call, chantoCommand, stallAfter } from "../support/index.ts";
import { openTerminal, terminalWith } from "../support/terminal.ts";
import { App, drafts, gate, IDLE, inBothModes } from "./modes.ts";

const task = (more = {}) => call("Task", { description: "Survey", prompt: "look around", ...more });

/** Only the main conversation is offered Task. */
function cast(main, child) {
  return new App({ otherwise: ({ tools }) => (tools.includes("Task") ? main : child).shift() ?? "Noted." });
}

inBothModes((open) => {
  test("a background agent is viewed, messaged, resumed and stopped from the panel", async () => {
    const first = gate("First report.");
    await using app = cast([task({ run_in_background: true }), "Started."], [first.step, stallAfter("Second go")]);
    const terminal = await open(app);
    terminal.send("go");
    await terminal.sees("Started.");
    await terminal.sees(/● main\n ○ general-purpose +Survey +\d+s/);
    terminal.press("down", "down", "enter");
    await terminal.sees("Message general-purpose (agent_1)…");
    await terminal.sees(/> look around[\s\S]*○ main\n ● general-purpose/);
    first.release();
    await terminal.sees(/First report\.[\s\S]*● general-purpose.* finished/);
    terminal.send("once more");
    await terminal.sees(/> once more\s+Second go/);
    terminal.press("esc");
    await terminal.sees(IDLE);
    await terminal.loses("once more");
    terminal.press("down", "down", "x");
    await terminal.sees("stopped · x dismisses");
    terminal.press("x");
    await terminal.loses("● main");
  });
});

test("a foreground agent opens at a click with its reply so far, and takes no message", async () => {
  await using app = cast([task()], [stallAfter("Half a thought")]);
  const terminal = await openTerminal(app);
  terminal.send("go");
  await terminal.sees("○ general-purpose");
  await app.server.request(1);
  terminal.drag(terminal.find("○ general-purpose"));
  await terminal.sees("Half a thought");
  terminal.send("hello");
  await terminal.sees("takes no messages");
  await drafts(terminal, "> hello");
  terminal.press("esc");
  await terminal.sees(/esc stops[\s\S]*● main/);
  terminal.press("esc");
  await terminal.sees(/○ general-purpose.* stopped/);
});

test("ctrl+x ctrl+k stops background agents", async () => {
  await using app = cast([task({ run_in_background: true }), "Started."], [stallAfter("")]);
  const terminal = await openTerminal(app);
  terminal.send("go");
  await terminal.sees("Started.");
  terminal.press("ctrl+x", "ctrl+k");
  await terminal.sees(/○ general-purpose.* stopped/);
});

test("the side-question overlay waits, steps through answers, forks and clears", async () => {
  const second = gate("Blue.");
  await using app = new App({ script: ["Hello.", "Seven.", second.step, stallAfter("Forked work")] });
  const terminal = await openTerminal(app);
  terminal.send("hi");
  await terminal.sees("Hello.");
  terminal.send("/btw how many");
  await terminal.asked("Seven.");
  terminal.press("esc");
  await terminal.loses("Seven.");
  terminal.send("/btw what colour");
  await terminal.asked("Asking the side question…");
  terminal.press("x");
  await Bun.sleep(100);
  second.release();
  await terminal.asked(
    /2\/2 what colour[\s\S]*Blue\.[\s\S]*← earlier · → later · f fork an agent · x clear · esc closes/,
  );
  for (const [key, answer] of Object.entries({ left: "Seven.", "]": "Blue.", "[": "Seven.", right: "Blue." })) {
    terminal.press(key);
    await terminal.sees(answer);
  }
  terminal.press("f");
  await terminal.sees(/○ general-purpose +what colour/);
  terminal.send("/btw");
  await terminal.asked("Blue.");
  terminal.press("x");
  await terminal.sees("side questions are cleared");
});

test("the footer shows a loop's next run until esc ends it", async () => {
  await using app = new App({ otherwise: "Green." });
  const terminal = await openTerminal(app);
  terminal.send("/loop 5m check");
  await terminal.sees(/Green\.[\s\S]*next loop .*\d\d:\d\d/);
  terminal.press("esc");
  await terminal.sees("Stopped the loop.");
  await terminal.loses("next loop");
});

test("--plain shows an agent's report and not its stream, and ctrl+c ends a loop", async () => {
  const child = [{ ...call("Glob", { pattern: "*" }), text: "Private musing" }, "Nothing there."];
  await using app = cast([task(), "All done."], child);
  const terminal = terminalWith(app, [...chantoCommand(), "--plain"]);
  await terminal.sees("ctrl+d exits");
  terminal.send("/loop 5m go");
  await terminal.sees(/Task\(Survey\)[\s\S]*Nothing there\.[\s\S]*All done\.[\s\S]*runs next at/);
  expect(terminal.screen).not.toContain("Private musing");
  terminal.press("ctrl+c");
  await terminal.sees("Stopped the loop.");
});
