import { expect, test } from "bun:test";
import { App, call } from "../support/index.ts";
import { Workbench } from "./workbench.ts";

const todos = [
  { content: "Find it", status: "completed" },
  { content: "Fix it", status: "in_progress", activeForm: "Fixing it" },
];
const CHECKLIST = "[x] Find it\n[>] Fix it";

test("todos show in the status and in /todos, and come back on resume but not after /clear", async () => {
  await using app = new App({ script: [call("TodoWrite", { todos }), "Done."] });
  const first = await app.open();
  await first.submit("go");
  await first.close();
  const session = await app.open({ continueLatest: true });
  expect((await session.client.snapshot()).status.todos).toEqual(todos);
  await session.submit("/todos");
  expect(session.views.at(-1)).toMatchObject({ text: CHECKLIST });
  await session.submit("/clear");
  expect((await session.client.snapshot()).status.todos).toEqual([]);
});

test("todos come through a compaction word for word", async () => {
  await using app = new App({ script: [call("TodoWrite", { todos }), "Done.", "A summary.", "Yes."] });
  const session = await app.open({ attends: [] });
  for (const text of ["go", "/compact", "next"]) await session.submit(text);
  expect(JSON.stringify(app.server.last.body)).toContain(JSON.stringify(CHECKLIST).slice(1, -1));
});

test("an objection to finishing a todo keeps the old list", async () => {
  await using bench = await Workbench.open({
    features: [{ milestone: ({ name }) => (name === "TaskCompleted" ? "The tests fail." : undefined) }],
  });
  await bench.call("TodoWrite", { todos: [{ content: "Fix it", status: "pending" }] });
  expect(await bench.text("TodoWrite", { todos: [{ content: "Fix it", status: "completed" }] })).toContain(
    "The tests fail.",
  );
  expect(bench.agent.runtime.status.todos).toEqual([{ content: "Fix it", status: "pending" }]);
});

const questions = [
  { question: "Which store?", options: [{ label: "SQLite", description: "One file" }, { label: "Postgres" }] },
  { question: "Which extras?", options: ["Docs", "Tests"], multiSelect: true },
];

test("each question is put to the user, and the answers go to the model", async () => {
  await using app = new App({ script: [call("AskUserQuestion", { questions }), "Fine."] });
  const session = await app.open();
  const turn = session.submit("go");
  expect(await session.answer({ values: ["SQLite"] })).toMatchObject({
    kind: "select",
    title: "Which store?",
    options: [{ value: "SQLite", detail: "One file" }, { value: "Postgres" }],
    callId: expect.any(String),
  });
  expect(await session.answer({ values: ["Docs"], text: "a logo" })).toMatchObject({ multiple: true, freeText: true });
  await turn;
  expect(app.server.last.lastResult).toBe("Which store?\n→ SQLite\nWhich extras?\n→ Docs, a logo");
});

test("with nobody there the model is told to decide, unless the answers came with the call", async () => {
  await using bench = await Workbench.open();
  expect(await bench.text("AskUserQuestion", { questions })).toContain(
    "Nobody is there to answer. Take the most sensible",
  );
  const answers = { "Which store?": "Postgres", "Which extras?": "Tests" };
  expect(await bench.text("AskUserQuestion", { questions, answers })).toBe(
    "Which store?\n→ Postgres\nWhich extras?\n→ Tests",
  );
});

test("the tools stay within their share of the prompt, and apply_patch is listed only on request", async () => {
  await using bench = await Workbench.open();
  const listed = bench.agent.prefix().tools.filter(({ name }) => !/Bash|Shell/.test(name));
  expect(JSON.stringify(listed).length).toBeLessThan(6300);
  expect(JSON.stringify(listed.filter(({ name }) => name === "Read" || name === "Edit")).length).toBeLessThan(950);
  expect(listed.map(({ name }) => name)).not.toContain("apply_patch");
  await using codex = await Workbench.open({ settings: { apply_patch_tool: true } });
  expect(codex.agent.prefix().tools.find(({ name }) => name === "apply_patch")?.parameters).toMatchObject({
    required: ["patch"],
  });
});
