import { describe, expect, test } from "bun:test";
import { ask } from "../../src/frontends/plain/questions.ts";
import { App, call, chantoCommand, fail, stallAfter } from "../support/index.ts";
import { terminalWith } from "../support/terminal.ts";

const write = call("Write", { file_path: "b.txt", content: "new text\n" });

async function open(app, args = ["--plain"], options = {}) {
  const terminal = terminalWith(app, [...chantoCommand(), ...args], options);
  await ready(terminal);
  return terminal;
}

const ready = (terminal) =>
  terminal.until(() => /\n>$/.test(terminal.screen) && !terminal.screen.includes("esc stops"));

/** A reply that waits to be let go. */
function held(reply) {
  const { promise, resolve } = Promise.withResolvers();
  return { step: () => promise, release: () => resolve(reply) };
}

describe("piped", () => {
  test("each line runs in order, and a failure sets the exit code without stopping the rest", async () => {
    await using app = new App({
      files: { "a.txt": "x" },
      script: [
        call("Read", { file_path: "a.txt" }),
        { text: "one \x1b]0;t\x07done", chunkChars: 4 },
        fail(400, "Bad thing"),
        "three",
      ],
    });
    const run = await app.run(["--plain"], { stdin: "\uFEFFfirst\r\n\r\n/help exit\nsecond\nthird" });
    expect(run.stdout).toMatch(
      /^> first\n.*Read\(a.txt\).*one .*done\n.*> \/help exit\n\/exit.*> second\n.*> third\n.*three\n/s,
    );
    expect([run.code, run.stdout.includes("\x1b"), run.stderr]).toEqual([
      1,
      false,
      expect.stringContaining("Bad thing"),
    ]);
    expect(app.server.requests).toHaveLength(4);
  });

  test("the next line is never taken for an approval, and /exit ends the script", async () => {
    await using app = new App({ script: [write, "denied", "why yes"] });
    const running = app.start(["--plain"]);
    running.write("do it\ny\n/exit\nnever sent\n");
    const { code, stdout } = await running.finished;
    expect([code, app.exists("b.txt"), app.server.requests.length, stdout.includes("never sent")]).toEqual([
      0,
      false,
      3,
      false,
    ]);
  });

  test("text shows before its line ends, and SIGTERM exits 143", async () => {
    await using app = new App({ script: [stallAfter("Half")] });
    const running = app.start(["--plain", "hi"]);
    await running.sees("Half");
    expect((await running.kill("SIGTERM")).code).toBe(143);
  });

  test("a subcommand prints its view, fails with 1, and asks no model", async () => {
    await using app = new App();
    expect((await app.run(["config", "status_line", "two words"])).code).toBe(0);
    expect((await app.run(["config", "status_line"])).stdout).toStartWith('status_line = "two words"');
    expect(await app.run(["config", "nope"])).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("no setting nope"),
    });
    expect(app.server.requests).toEqual([]);
  });
});

describe("at a terminal", () => {
  test("a long reply is printed once, around what is being typed, and the terminal is put back", async () => {
    const items = Array.from({ length: 40 }, (_, index) => `item ${index}`);
    await using app = new App({ script: [{ text: items.join("\n\n"), chunkChars: 7, paceMs: 5 }] });
    const terminal = await open(app, ["--plain"], { columns: 40, rows: 12 });
    terminal.send("hi");
    const draft = "a draft that is long enough to wrap round the edge";
    terminal.type(draft);
    await terminal.until(() => terminal.screen.includes("item 39") && !terminal.screen.includes("esc stops"));
    expect(terminal.allLines.filter((line) => line.includes("item")).map((line) => line.trim())).toEqual(items);
    expect(terminal.allLines.join("").split("a draft")).toHaveLength(2);
    expect(terminal.lines.join("")).toContain(draft);
    terminal.press("ctrl+c", "ctrl+d");
    expect([await terminal.exited(), terminal.modes]).toEqual([0, []]);
    expect(terminal.screen).toContain("chanto -r ");
  });

  test("an approval needs a clear answer, and spares a half-typed message", async () => {
    const first = held(write);
    await using app = new App({ script: [first.step, "written"] });
    const terminal = await open(app);
    terminal.send("do it");
    terminal.type("y");
    await terminal.sees("> y");
    first.release();
    await terminal.sees("Waiting for you");
    terminal.press("enter");
    await terminal.sees(/new text[\s\S]*1 \(y\) Yes/);
    terminal.press("enter");
    await terminal.sees(/n\?\n.*n\?$/);
    expect(app.exists("b.txt")).toBe(false);
    terminal.send("y");
    await terminal.sees("written");
    expect([app.read("b.txt"), app.server.last.messages.at(-1).text]).toEqual([
      "new text\n",
      expect.stringMatching(/\by$/m),
    ]);
  });

  test("ctrl+c stops a turn and gives back what was queued; twice at an empty prompt exits", async () => {
    await using app = new App({ script: [stallAfter("Half of it")] });
    const terminal = await open(app);
    terminal.send("hi");
    await terminal.sees("Half of it");
    terminal.send("queued");
    await terminal.sees("next step");
    terminal.press("ctrl+c");
    await terminal.until(
      () => /Half of it[\s\S]*\n> queued$/.test(terminal.screen) && !terminal.screen.includes("esc stops"),
    );
    terminal.press("ctrl+c", "ctrl+c", "ctrl+c");
    expect(await terminal.exited()).toBe(0);
  });

  test("a paste and a continued line are one message", async () => {
    await using app = new App({ script: ["got it"] });
    const terminal = await open(app);
    terminal.paste("one\rtwo\\\rthree");
    terminal.send("\\");
    terminal.send("four");
    await terminal.sees("got it");
    expect(app.server.last.userText).toContain("one\ntwo\\\nthree\nfour");
  });

  test("the trust question comes before the first prompt", async () => {
    await using app = new App({ files: { ".chanto/config.toml": 'model = "projects"' }, script: ["answered"] });
    const terminal = terminalWith(app, [...chantoCommand(), "--plain", "hi"]);
    await terminal.sees("Do you trust");
    terminal.send("yes");
    await terminal.sees("answered");
    expect(app.server.last.model).toBe("projects");
  });

  test.each([
    [["--ax-screen-reader"], {}, {}],
    [[], { CLAUDE_AX_SCREEN_READER: "1" }, {}],
    [[], {}, { ".claude/settings.json": '{"axScreenReader":true}' }],
  ])(
    "a screen reader gets output in order, no escapes, and a bell for a question (%j %j %j)",
    async (args, env, homeFiles) => {
      await using app = new App({ env, homeFiles, script: [write, { text: "All written now.", chunkChars: 3 }] });
      const terminal = await open(app, args);
      terminal.send("do it");
      await terminal.sees("(y) Yes");
      terminal.send("1");
      await terminal.sees(/All written now.[\s\S]*\n>$/);
      expect([
        terminal.output.includes("\x1b"),
        terminal.output.split("\x07").length - 1,
        terminal.output.split("Working").length - 1,
      ]).toEqual([false, 1, 1]);
    },
  );

  test.each([[[]], [["--ax-screen-reader"]]])(
    "a secret is not shown, and backing out leaves the terminal as it was (%j)",
    async (flags) => {
      await using app = new App();
      const terminal = terminalWith(app, [...chantoCommand(), ...flags, "login", "anthropic"]);
      await terminal.sees("(hidden)");
      terminal.type("s3cret");
      terminal.press("ctrl+c");
      expect([await terminal.exited(), terminal.modes, terminal.output.includes("s3cret")]).toEqual([1, [], false]);
    },
  );

  test("a mistyped command comes back, to edit or on a line of its own", async () => {
    await using app = new App();
    for (const [flag, back] of [
      ["--plain", /\n> \/hlep$/],
      ["--ax-screen-reader", /\nNot sent: \/hlep\n>$/],
    ]) {
      const terminal = await open(app, [flag]);
      terminal.send("/hlep");
      await terminal.sees("Did you mean /help?");
      await terminal.sees(back);
    }
  });

  test("closing the terminal saves the session and exits", async () => {
    await using app = new App({ script: [stallAfter("Half"), "rest"] });
    const terminal = await open(app);
    terminal.send("explain");
    await terminal.sees("Half");
    terminal.hangUp();
    await terminal.exited();
    await app.print("go on", "-c");
    expect(app.server.last.messages.find(({ role }) => role === "assistant").text).toContain("Half");
  });
});

describe("questions", () => {
  const options = ["red", "green", "blue"].map((value) => ({ value, label: value }));
  const select = { kind: "select", title: "Colour", options };
  const permission = { kind: "permission", question: "Run?", always: { label: "Always" } };

  test.each([
    [select, ["9", "1 2", "2"], { values: ["green"] }],
    [select, [""], null],
    [{ ...select, multiple: true }, ["3, 1"], { values: ["blue", "red"] }],
    [{ ...select, freeText: true }, ["teal"], { values: [], text: "teal" }],
    [{ ...select, filter: "" }, ["BL", "1"], { values: ["blue"], text: "BL" }],
    [
      { ...select, actions: [{ id: "delete", label: "Delete" }] },
      ["2 delete"],
      { values: ["green"], action: "delete" },
    ],
    [{ kind: "confirm", title: "Sure?" }, ["", "yep", "N"], false],
    [permission, ["2"], { decision: "always" }],
    [{ ...permission, always: undefined }, ["a", "2", "use git"], { decision: "deny", feedback: "use git" }],
    [permission, [null], { decision: "deny", interrupt: true }],
  ])("%#: typed lines become the answer", async (question, typed, answer) => {
    const lines = [...typed];
    expect(await ask(question, { show() {}, read: async () => lines.shift() ?? null })).toEqual(answer);
    expect(lines).toEqual([]);
  });
});

test("a typed shortcode becomes an emoji, and a pasted one does not", async () => {
  await using app = new App({ script: ["first", "second"] });
  const terminal = await open(app);
  terminal.paste("log :tada:");
  terminal.press("enter");
  await terminal.sees("first");
  terminal.send("ship it :tada:");
  expect((await app.server.request(1)).userText).toMatch(/log :tada:.*ship it 🎉/s);
});
