import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { App } from "../support/index.ts";
import { connected } from "./editor.ts";

const files = { "a.ts": "one\ntwo\nthree\n", "my notes.md": "first\nsecond\nthird\n" };

test("a selection joins one prompt, and after that only the open file is named, once", async () => {
  await using app = new App({ files, otherwise: "Fine." });
  const { session, status, select } = await connected(app);
  await select("a.ts", "two\nthree\n", [1, 0], [3, 0]);
  expect(await status()).toEqual({ name: "Neovim", file: "a.ts", lines: 2 });
  await session.submit("tick", { automatic: true });
  expect(app.server.last.userText).not.toContain("editor");
  for (const prompt of ["explain", "more", "again"]) await session.submit(prompt);
  const { userText } = app.server.last;
  expect(userText).toContain(`<attachment path="a.ts:2-3">\nSelected in the user's editor:\ntwo\nthree\n`);
  expect(userText.match(/<attachment|has a\.ts open/g)).toEqual(["<attachment", "has a.ts open"]);
  expect((await status()).lines).toBe(0);
});

test("a large selection is cut, after its secrets are taken out", async () => {
  const secret = "correct-horse-9f8e7d6c5b4a-battery";
  await using app = new App({ files, env: { SHOP_API_KEY: secret }, script: ["Fine."] });
  const { session, select } = await connected(app);
  await select("a.ts", `${"x ".repeat(4990)}${secret} ${"y ".repeat(500_000)}`);
  await session.submit("explain");
  const { userText } = app.server.last;
  expect(userText).toContain("bytes left out");
  expect(userText).toContain("x [REDACTED");
  expect(userText.length).toBeLessThan(22_000);
});

test.each([".env", "private/plan.md", "link.md"])("nothing of %s reaches the model", async (file) => {
  await using app = new App({
    files: { ".env": "A=1", "private/plan.md": "plan" },
    homeFiles: { ".claude/settings.json": '{"permissions":{"deny":["Read(private/**)"]}}' },
    otherwise: "Fine.",
    config: "primer = false",
  });
  symlinkSync("private/plan.md", app.path("link.md"));
  const { session, select } = await connected(app);
  await select(file, "the hidden words");
  await session.submit("explain");
  await session.submit("more");
  expect(app.server.last.userText).not.toContain("hidden words");
  expect(app.server.last.userText).not.toContain(file);
  expect(session.notices).toEqual([`The selection in ${file} was not attached: your rules keep it from the model.`]);
});

test("a buffer that is no file on disk is not shared", async () => {
  await using app = new App({ files, script: ["Fine."] });
  const { session, status, select } = await connected(app);
  await select("a.ts", "one");
  await select(".env (proposed)", "the hidden words");
  await session.submit("explain");
  expect((await status()).file).toBeNull();
  expect(app.server.last.userText).not.toContain("<attachment");
});

test("a mention is typed into the prompt, in a form that attaches its lines", async () => {
  await using app = new App({ files, script: ["Fine."] });
  const { editor, session } = await connected(app);
  editor.mention("my notes.md", 1, 2);
  editor.mention("a.ts");
  await session.event("draft", ({ text }) => text === "@a.ts ");
  const [{ text }] = session.all("draft");
  expect(text).toBe('@"my notes.md"#L2-3 ');
  await session.submit(`${text}explain`);
  expect(app.server.last.userText).toMatch(/second\n.*third/);
  expect(app.server.last.userText).not.toContain("first");
});

test("the line-based interface, which lists no attachments, says that the selection went", async () => {
  await using app = new App({ files, script: ["Fine."] });
  const { session, select } = await connected(app, { frontend: "plain" });
  await select("a.ts", "one");
  await session.submit("explain");
  expect(session.notices).toEqual(["Attached the selection a.ts:1."]);
});
