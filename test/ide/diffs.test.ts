import { expect, test } from "bun:test";
import { App, call } from "../support/index.ts";
import { connected, textResult } from "./editor.ts";

const script = [
  call("Read", { file_path: "a.txt" }),
  call("Edit", { file_path: "a.txt", old_string: "two", new_string: "2" }),
  "Done.",
];
const newApp = (text = "one\ntwo\n", config = "") => new App({ files: { "a.txt": text }, script: [...script], config });

async function proposed(app: App) {
  const { editor, session } = await connected(app);
  const turn = session.submit("change it");
  return { editor, session, turn, diff: await editor.called("openDiff") };
}

test.each([[["one\n2\n"]], [["one\n2\n\n"]], [["one\r\n2\r\n"]], [[]]])(
  "accepting in the editor with %j writes the change, and then closes the diff",
  async (saved) => {
    await using app = newApp();
    const { editor, session, turn, diff } = await proposed(app);
    const path = app.path("a.txt");
    expect(diff.input).toMatchObject({ old_file_path: path, new_file_path: path, new_file_contents: "one\n2\n" });
    expect(diff.input.tab_name).toMatch(/^✻ .*a\.txt.* ⧉$/);
    const atClose = [];
    editor.overrides.close_tab = () => atClose.push(app.read("a.txt")) && textResult("TAB_CLOSED");
    diff.reply("FILE_SAVED", ...saved);
    await turn;
    expect((await editor.called("close_tab")).input).toEqual({ tab_name: diff.input.tab_name });
    expect(atClose).toEqual(["one\n2\n"]);
    expect(app.server.last.lastResult).not.toContain("user changed");
    expect((await session.client.snapshot()).interactions).toEqual([]);
  },
);

test("text changed in the editor is what is written, in the file's line endings, and the model is told", async () => {
  await using app = newApp("one\r\ntwo\r\n");
  const { turn, diff } = await proposed(app);
  diff.reply("FILE_SAVED", "one\nmine\n");
  await turn;
  expect(app.read("a.txt")).toBe("one\r\nmine\r\n");
  expect(app.server.last.lastResult).toMatch(/The user changed your text.*\+mine/s);
});

test("changed text that cannot be written stays open in the editor", async () => {
  await using app = newApp();
  const { editor, session, turn, diff } = await proposed(app);
  app.write({ "a.txt": "someone else's\n" });
  diff.reply("FILE_SAVED", "one\nmine\n");
  await turn;
  await session.submit("/ide disconnect");
  expect(app.read("a.txt")).toBe("someone else's\n");
  expect(session.notices).toContain("Your version was not written. Its diff is still open in Neovim.");
  expect(editor.calls("close_tab")).toEqual([]);
});

test("rejecting in the editor denies the edit", async () => {
  await using app = newApp();
  const { editor, turn, diff } = await proposed(app);
  diff.reply("DIFF_REJECTED", diff.input.tab_name);
  expect((await turn).denials).toHaveLength(1);
  await editor.called("close_tab");
  expect(app.read("a.txt")).toBe("one\ntwo\n");
});

test.each([
  ["allow", ["DIFF_REJECTED"], "one\n2\n"],
  ["deny", ["FILE_SAVED", "late\n"], "one\ntwo\n"],
])("to %s in the terminal closes the diff, and a late answer is ignored", async (decision, late, text) => {
  await using app = newApp();
  const { editor, session, turn, diff } = await proposed(app);
  await session.answer({ decision });
  await editor.called("close_tab");
  diff.reply(...late);
  await turn;
  expect(app.read("a.txt")).toBe(text);
  expect(session.notices).toEqual(["Changes also open as diffs in Neovim. Answer there or here."]);
});

test.each(["interrupt", "close"])("%s closes the diff", async (request) => {
  await using app = newApp();
  const { editor, session, turn } = await proposed(app);
  await session.client.send(request);
  await turn;
  await editor.called("close_tab");
  expect(app.read("a.txt")).toBe("one\ntwo\n");
});

test("a closed tab is no answer, and nor is an editor that quits", async () => {
  await using app = newApp();
  const { editor, session, turn, diff } = await proposed(app);
  diff.reply("TAB_CLOSED");
  editor.mention("a.txt");
  await session.event("draft");
  editor.quit();
  await session.event("notice", ({ message }) => message.includes("closed the connection"));
  expect(app.read("a.txt")).toBe("one\ntwo\n");
  await session.answer({ decision: "allow" });
  await turn;
  expect(app.read("a.txt")).toBe("one\n2\n");
});

test("disconnecting closes the diff, and the question stays", async () => {
  await using app = newApp();
  const { editor, session } = await proposed(app);
  await session.submit("/ide disconnect");
  await editor.called("close_tab");
  expect((await session.question()).kind).toBe("permission");
});

test("an editor that cannot show the diff leaves the question to the terminal", async () => {
  await using app = newApp();
  const { editor, session } = await connected(app);
  editor.overrides.openDiff = () => ({ error: { code: -32000, message: "file has unsaved changes" } });
  const turn = session.submit("change it");
  expect((await session.event("notice", ({ level }) => level === "warning")).message).toMatch(
    /answer here: .*unsaved changes/,
  );
  await session.answer({ decision: "allow" });
  await turn;
  expect(app.read("a.txt")).toBe("one\n2\n");
});

test("ide.diffs = false keeps approvals in the terminal", async () => {
  await using app = newApp(undefined, "[ide]\ndiffs = false");
  const { editor, session } = await connected(app);
  session.answers.push({ decision: "allow" });
  await session.submit("change it");
  expect(app.read("a.txt")).toBe("one\n2\n");
  expect(editor.calls("openDiff")).toEqual([]);
});
