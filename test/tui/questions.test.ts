import { expect, test } from "bun:test";
import { join } from "node:path";
import type { EventBody } from "../../src/protocol/event.ts";
import type { Question, SelectOption } from "../../src/protocol/interaction.ts";
import { eventually } from "../support/index.ts";
import { terminalWith } from "../support/terminal.ts";
import { App, drafts, IDLE } from "./modes.ts";

const options = (...labels: string[]): SelectOption[] => labels.map((label) => ({ value: label.toLowerCase(), label }));

function play(app: App, events: EventBody[], rows = 24, ...more: string[]) {
  const command = [process.execPath, join(import.meta.dir, "fixtures/ask.ts"), JSON.stringify(events), ...more];
  return terminalWith(app, command, { columns: 60, rows });
}

/** Puts a question on the screen, and returns the way to wait for its answer. */
async function ask(app: App, question: Question, rows?: number) {
  const terminal = play(app, [{ type: "interaction", interaction: { ...question, id: "1" } }], rows);
  await terminal.asked(/^\? /m);
  const answered = async () => {
    const text = await eventually(() => app.exists("answers.json") && app.read("answers.json"));
    return JSON.parse(text as string)[0].answer;
  };
  const dialog = () => terminal.screen.split(/^─+$/m)[1];
  return { terminal, answered, dialog };
}

test.each([
  [["enter"], true],
  [["2"], false],
  [["esc"], false],
  [["ctrl+c"], false],
])("a confirmation answers %p with %p", async (keys, answer) => {
  await using app = new App();
  const { terminal, answered } = await ask(app, { kind: "confirm", title: "Delete it?", unattended: false });
  terminal.press(...keys);
  expect(await answered()).toBe(answer);
});

test("several options can be marked, with words of one's own", async () => {
  await using app = new App();
  const { terminal, answered, dialog } = await ask(app, {
    kind: "select",
    title: "Which checks?",
    options: [{ value: "lint", label: "Lint", detail: "Takes a second" }, ...options("Types", "Tests")],
    multiple: true,
    freeText: true,
  });
  terminal.press("3", "up", "up", "space", "4");
  terminal.type("and 2 more");
  await terminal.sees("and 2 more");
  expect(dialog()).toMatchSnapshot();
  terminal.press("enter");
  expect(await answered()).toEqual({ values: ["lint", "tests"], text: "and 2 more" });
});

test("a picker shows a tree and a preview, and a row action names the row and the filter", async () => {
  await using app = new App();
  const { terminal, answered, dialog } = await ask(app, {
    kind: "select",
    title: "Resume",
    filter: "",
    initial: "b",
    options: [
      { value: "a", label: "Fix the cart", detail: "2h ago" },
      { value: "b", label: "A fork", depth: 1, detail: "1h ago", preview: { kind: "text", text: "Last words" } },
      { value: "c", label: "Docs \x1b[31m", keywords: "readme manual" },
    ],
    actions: [{ id: "delete", key: "ctrl+d", label: "delete" }],
  });
  expect(dialog()).toMatchSnapshot();
  const filter = terminal.cursor?.row;
  terminal.type("manual read");
  await terminal.sees("> Docs");
  expect(terminal.cursor?.row).toBe(filter ?? -1);
  terminal.press("ctrl+d");
  expect(await answered()).toEqual({ values: ["c"], text: "manual read", action: "delete" });
});

test("a picker that takes free text answers with it when nothing matches", async () => {
  await using app = new App();
  const question = { kind: "select", title: "Model", filter: "", freeText: true, options: options("One") } as const;
  const { terminal, answered } = await ask(app, question);
  terminal.send("my/own");
  expect(await answered()).toEqual({ values: [], text: "my/own" });
});

test("many options scroll in a short window", async () => {
  await using app = new App();
  const many = options(...Array.from({ length: 30 }, (_, index) => `Option${index + 1}`));
  const { terminal, answered } = await ask(app, { kind: "select", title: "Pick", options: many }, 12);
  terminal.press("up");
  await terminal.sees(/\? Pick[\s\S]*> +Option30/);
  terminal.press("enter");
  expect(await answered()).toEqual({ values: ["option30"] });
});

test("a secret is never shown or remembered", async () => {
  await using app = new App();
  const { terminal, answered } = await ask(app, { kind: "input", title: "Paste the key", secret: true });
  terminal.paste("hunter-two\n");
  await terminal.sees("> ••••••••••");
  terminal.press("enter");
  expect(await answered()).toBe("hunter-two");
  terminal.press("up", "x");
  await drafts(terminal, "> x");
  expect(terminal.output).not.toContain("hunter");
});

test("a secret typed with a draft open waits for the draft, and says so", async () => {
  await using app = new App();
  const interaction = { kind: "input", title: "Paste the key", secret: true, id: "1" } as const;
  const terminal = play(app, [
    { type: "draft", text: "mine" },
    { type: "interaction", interaction },
  ]);
  await terminal.asked("send or clear this to answer above");
  terminal.type("!");
  await drafts(terminal, "> mine!");
});

test("a multi-line input starts from its text", async () => {
  await using app = new App();
  const { terminal, answered } = await ask(app, { kind: "input", title: "Edit", multiline: true, initial: "one" });
  terminal.type("\ntwo\\\rthree\r");
  expect(await answered()).toBe("one\ntwo\nthree");
});

test("an approval counts down, and never cuts its command or its rule", async () => {
  await using app = new App();
  const command = `npm install ${"left-pad ".repeat(8)}end`;
  const { terminal, answered, dialog } = await ask(app, {
    kind: "permission",
    ...{ callId: "c", name: "Bash", label: command, category: "shell", input: { command } },
    question: "Run this command?",
    place: "in ~/shop, sandboxed",
    view: { kind: "code", text: command },
    reason: "Asking because no rule allows it.",
    always: { label: `Yes, always here: Bash(${command})`, rules: [] },
    deadline: Date.now() + 50_000,
  });
  const [countdown = ""] = /Denied in \d+s/.exec(terminal.screen) ?? [];
  expect(dialog()?.replace(countdown, "Denied in Ns")).toMatchSnapshot();
  await terminal.loses(countdown);
  terminal.press("2");
  expect(await answered()).toEqual({ decision: "always" });
});

test("attached to a run, ctrl+c leaves at once and answers nothing", async () => {
  await using app = new App();
  const interaction = { kind: "confirm", title: "Go on?", unattended: false, id: "1" } as const;
  const terminal = play(app, [{ type: "interaction", interaction }], 24, "remote");
  await terminal.asked("Go on?");
  terminal.press("ctrl+c");
  expect(await terminal.exited()).toBe(0);
  expect(app.exists("answers.json")).toBe(false);
});

test("tab takes a suggested prompt, and ctrl+t shows every to-do", async () => {
  await using app = new App();
  const todos = Array.from({ length: 8 }, (_, index) => ({ content: `Task ${index + 1}`, status: "pending" as const }));
  const terminal = play(app, [{ type: "status", change: { suggestion: "run the tests", todos } }]);
  await drafts(terminal, "> run the tests  (tab)");
  expect(terminal.screen).not.toMatch(new RegExp(`Task 8|${IDLE}`));
  terminal.press("tab", "ctrl+t");
  await drafts(terminal, "> run the tests");
  await terminal.sees("Task 8");
});
