import { expect, test } from "bun:test";
import MarkdownIt from "markdown-it";
import { viewMarkdown } from "../../src/view/markdown/write.ts";
import { App, call, eventually } from "../support/index.ts";
import { connect, openEditor, refusal } from "./editor.ts";

const FORMS = { offers: { elicitation: { form: {} } } };
const values = (options) => Object.fromEntries(options.map(({ id, currentValue }) => [id, currentValue]));

test("the mode, the model and the thinking are set for the session alone", async () => {
  await using app = new App({ models: ["scripted", "other"], otherwise: "Hello." });
  const config = app.read("../home/.chanto/config.toml");
  const editor = await connect(app);
  const { configOptions } = await editor.newSession();
  expect(values(configOptions)).toEqual({ mode: "default", model: "openai/scripted", thinking: "auto" });
  await editor.sees("openai/other");
  const offered = editor.updates("config_option_update").at(-1).configOptions[1].options;
  expect(offered.map(({ value }) => value)).toEqual(["openai/scripted", "openai/other"]);

  const set = async (configId, value) =>
    values((await editor.request("session/set_config_option", { configId, value })).configOptions);
  await editor.request("session/set_mode", { modeId: "plan" });
  await set("model", "openai/other");
  for (const level of ["off", "high", "auto"])
    expect(await set("thinking", level)).toEqual({ mode: "plan", model: "openai/other", thinking: level });
  expect(await refusal(set("mode", "reckless"))).toMatchObject({ code: -32602 });
  expect(await refusal(set("colour", "red"))).toMatchObject({ code: -32602 });
  await editor.prompt("Hi");
  expect([app.server.requests[0].model, editor.said()]).toEqual(["other", "Hello."]);
  expect(app.read("../home/.chanto/config.toml")).toBe(config);

  editor.choices.push("No", "Yes, never ask");
  expect((await set("mode", "bypassPermissions")).mode).toBe("plan");
  expect((await set("mode", "bypassPermissions")).mode).toBe("bypassPermissions");
});

test("an approved plan changes the mode in the editor", async () => {
  await using app = new App({ script: [call("ExitPlanMode", { plan: "# Steps" }), "Done."] });
  const editor = await openEditor(app, { flags: ["--mode", "plan"] });
  editor.choices.push("allow_always");
  await editor.prompt("Plan");
  expect(editor.asked[0].toolCall).toMatchObject({
    kind: "switch_mode",
    content: [{ content: { text: "# Steps" } }, {}],
  });
  expect(editor.updates("current_mode_update").at(-1).currentModeId).toBe("acceptEdits");
});

test("the commands are listed with their aliases and the user's own, and show their views", async () => {
  await using app = new App({ homeFiles: { ".claude/commands/greet.md": "Say hello" } });
  const editor = await openEditor(app, { offers: { session: { notices: {} } } });
  const { availableCommands } = await eventually(() => editor.updates("available_commands_update")[0]);
  expect(availableCommands.map(({ name }) => name)).toEqual(expect.arrayContaining(["rename", "title", "greet"]));
  expect(await editor.prompt("/help rename")).toBe("end_turn");
  expect(editor.said()).toContain("| /rename \\[title] | Name this session");
  expect(await editor.prompt("/halp")).toBe("end_turn");
  expect(editor.updates("notice")).toMatchObject([{ severity: "error", description: "Did you mean /help?" }]);
  expect((await refusal(editor.prompt("/effort silly")))?.message).toContain("not an effort");
  expect(app.server.requests).toEqual([]);
  await editor.prompt("/exit");
  expect(editor.said()).toEndWith("The session has ended in this editor.");
  expect(await refusal(editor.prompt("Hi"))).toEqual({ code: -32002, message: expect.stringContaining("not open") });
});

test("the model's question is a form where the editor has them, and else buttons", async () => {
  const ask = (multiSelect) =>
    call("AskUserQuestion", { questions: [{ question: "Which?", options: ["Red", "Blue"], multiSelect }] });
  await using app = new App({ script: [ask(false), "Ok.", ask(true), ask(false), "Ok."] });
  const plain = await openEditor(app);
  plain.choices.push("Blue");
  await plain.prompt("Ask");
  expect(app.server.requests[1].lastResult).toContain("→ Blue");
  expect(plain.calls().map(({ status }) => status)).toEqual(["completed", "completed"]);

  const editor = await openEditor(app, FORMS);
  editor.forms.push({ action: "accept", content: { choice: ["Red", "Stray"], text: "Green" } }, { action: "decline" });
  await editor.prompt("Ask");
  expect(app.server.requests[3].lastResult).toContain("→ Red, Green");
  expect(app.server.requests[4].lastResult).toContain("chose not to answer");
});

test("a key is never asked for through the editor", async () => {
  await using app = new App();
  const editor = await openEditor(app, FORMS);
  await refusal(editor.prompt("/login anthropic"));
  expect(editor.asked).toEqual([]);
  expect(editor.said()).toContain("in a terminal");
});

test("trust is asked for at the first prompt, and a cancel does not answer it", async () => {
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: "touch ran" }] }] };
  await using app = new App({ files: { ".claude/settings.json": JSON.stringify({ hooks }) }, script: ["Hello."] });
  const editor = await openEditor(app);
  await editor.request("session/list");
  expect(editor.asked).toEqual([]);
  editor.choices.push(async () => editor.cancel().then(() => ({ outcome: { outcome: "cancelled" } })));
  expect([await editor.prompt("Hi"), app.exists("ran")]).toEqual(["cancelled", false]);
  editor.choices.push("Yes, use its settings");
  expect([await editor.prompt("Hi"), app.exists("ran")]).toEqual(["end_turn", true]);
  expect(editor.asked[1].toolCall.title).toStartWith("Do you trust");
});

test("plain text and table cells stay plain as Markdown", () => {
  const markdown = new MarkdownIt({ html: true });
  const { escapeHtml } = markdown.utils;
  for (const text of ["# a", "1. b", "- c", "> d", "<b>e</b>", "![f](g)", "*h* `i` ~~j~~", "k|l", "&amp;", "\\*"]) {
    expect(markdown.render(viewMarkdown({ kind: "text", text }))).toBe(`<p>${escapeHtml(text)}</p>\n`);
    expect(markdown.render(viewMarkdown({ kind: "table", rows: [[text]] }))).toContain(`<td>${escapeHtml(text)}</td>`);
  }
});
