import { expect, test } from "bun:test";
import { App, call } from "../support/index.ts";
import { connected, textResult } from "./editor.ts";

const files = { "a b.ts": "bad\nfine\n", "c.ts": "", ".env": "A=1" };
const read = call("Read", { file_path: "a b.ts" });
const edit = call("Edit", { file_path: "a b.ts", old_string: "bad\nfine", new_string: "fine\nbad\nbad" });
const acceptEdits = { overrides: { mode: "acceptEdits" } };

/** A language server that objects to each line that says "bad". */
const checker = (app: App) => () => ({
  "a b.ts": app
    .read("a b.ts")
    .split("\n")
    .flatMap((text, line) => (text === "bad" ? [{ message: "Bad word.", line }] : [])),
});

test("after an edit, the model hears once of what is new, and not of what only moved", async () => {
  await using app = new App({ files, script: [read, edit, call("Glob", { pattern: "*" }), "Done."] });
  const { editor, session } = await connected(app, acceptEdits);
  editor.findings = checker(app);
  await session.submit("change it");
  expect(app.server.requests[2].userText).toMatch(/new problems:\na b\.ts:\d:1 error: Bad word\. \(ts\)\n<\/chanto>/);
  expect(app.server.last.userText.match(/Bad word/g)).toHaveLength(1);
  expect(session.notices).toEqual(["Neovim found 1 new problem. The model was told."]);
});

test.each([
  ["Error", "Fixing."],
  ["Warning", "Done."],
])("a late %s: the turn ends with %s", async (severity, text) => {
  await using app = new App({ files });
  const { editor, session } = await connected(app, acceptEdits);
  const slowly = () => {
    editor.findings = () => ({ "a b.ts": [{ message: "Late.", severity }] });
    return "Done.";
  };
  app.server.script.push(read, edit, slowly, "Fixing.");
  expect((await session.submit("change it")).text).toBe(text);
});

test("an editor that hangs costs the edit nothing but a wait", async () => {
  await using app = new App({ files, script: [read, edit, "Done."] });
  const { editor, session } = await connected(app, acceptEdits);
  editor.overrides.getDiagnostics = () => undefined;
  expect((await session.submit("change it")).text).toBe("Done.");
  expect(app.read("a b.ts")).toBe("fine\nbad\nbad\n");
  expect(editor.calls("getDiagnostics")).toHaveLength(1);
});

test("ide.diagnostics = false asks for none", async () => {
  await using app = new App({ files, script: [read, edit, "Done."], config: "[ide]\ndiagnostics = false" });
  const { editor, session } = await connected(app, acceptEdits);
  expect((await session.submit("change it")).text).toBe("Done.");
  expect(editor.calls("getDiagnostics")).toEqual([]);
});

test("on request come the project's, gravest first and bounded, without hidden or outside files", async () => {
  const script = [call("Diagnostics"), call("mcp__ide__getDiagnostics", { file_path: "c.ts" }), "Done."];
  await using app = new App({ files, script });
  const { editor, session } = await connected(app);
  editor.findings = () => ({
    "a b.ts": Array(150).fill({ message: "Unused.", severity: "Hint" }),
    "c.ts": [{ message: "No\nsuch name.", line: 4 }],
    ".env": [{ message: "Hidden." }],
    "../home/x.ts": [{ message: "Outside." }],
  });
  await session.submit("check");
  const [all, one] = app.server.last.results.map(({ text }) => text.split("\n"));
  expect(one).toEqual(["c.ts:5:1 error: No such name. (ts)"]);
  expect([all[0], all[1], all[100]]).toEqual([one[0], "a b.ts:1:1 hint: Unused. (ts)", "… and 51 more"]);
});

test("the older Neovim form is read, and an answer in no known form is not called clean", async () => {
  await using app = new App({ files, script: [call("Diagnostics"), call("Diagnostics"), "Done."] });
  const { editor, session } = await connected(app);
  const old = { filePath: app.path("c.ts"), line: 3, character: 2, severity: 2, message: "Unused." };
  const answers = [JSON.stringify(old), "Busy"];
  editor.overrides.getDiagnostics = () => textResult(answers.shift());
  await session.submit("check");
  const [first, second] = app.server.last.results;
  expect(first.text).toBe("c.ts:3:2 warning: Unused.");
  expect(second.text).toContain("Neovim gave no diagnostics");
});
