import { expect, test } from "bun:test";
import { chantoCommand } from "../support/executable.ts";
import { App, call } from "../support/index.ts";
import { terminalWith } from "../support/terminal.ts";

test.each([[[]], [["--inline"]], [["--plain"]]])(
  "quiet %p shows one working line, then the summary; ctrl+o shows the steps",
  async (flags) => {
    const todos = call("TodoWrite", { todos: [{ content: "Tidy the shelf", status: "in_progress" }] });
    const wait = { ...call("Bash", { command: "until [ -e go ]; do sleep .1; done" }), text: "Let me look." };
    await using app = new App({ script: [todos, wait, "All fine."], warming: "", untooled: "" });
    const args = [...flags, "--quiet", "--mode", "bypass", "start"];
    await using terminal = terminalWith(app, [...chantoCommand(), ...args], { columns: 100, rows: 40 });
    await terminal.sees(/Bash until.* 2 calls · \S+ tokens/);
    expect(terminal.screen).not.toMatch(/Let me look|Tidy/);
    await Bun.write(app.path("go"), "");
    await terminal.sees("All fine.");
    await terminal.loses("esc stops");
    expect(terminal.screen).not.toContain("Let me look");
    terminal.press("ctrl+o");
    await terminal.sees("Let me look");
  },
);
