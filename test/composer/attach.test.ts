import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { App, call } from "../support/index.ts";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const config = "primer = false\n";

test("files, ranges, folders and images are attached; other words with an @ are left alone", async () => {
  const files = {
    "a.txt": "alpha",
    "my notes.md": "one\ntwo\nthree\nfour",
    "src/deep.ts": "unread",
    "p.png": PIXEL,
    "code.txt": "quoted",
  };
  await using app = new App({ files, config, script: ["ok"] });
  const session = await app.open();
  await session.submit('See (@a.txt), @"my notes.md":2-3, @src/ and @p.png. Not `@code.txt`, me@code.txt or @nobody.');
  const { raw, messages } = app.server.last;
  for (const sent of ["alpha", "two", "three", "deep.ts"]) expect(raw).toContain(sent);
  for (const unsent of ["tfour", "unread", "tquoted"]) expect(raw).not.toContain(unsent);
  expect(messages.flatMap(({ images }) => images)).toHaveLength(1);
  expect(session.notices).toEqual([]);
});

test("an attached file can be edited without being read again", async () => {
  const script = [call("Edit", { file_path: "a.txt", old_string: "alpha", new_string: "beta" }), "done"];
  await using app = new App({ files: { "a.txt": "alpha" }, config, script });
  await app.print("change @a.txt", "--mode", "acceptEdits");
  expect(app.read("a.txt")).toBe("beta");
});

test("a denied file is never attached, by any path to it", async () => {
  const files = { "private.txt": "hidden-words", "sub/x": "" };
  await using app = new App({
    files,
    config: `${config}[permissions]\ndeny = ["Read(./private.txt)"]`,
    script: ["ok"],
  });
  symlinkSync("private.txt", app.path("link"));
  const session = await app.open();
  await session.submit("@private.txt @link @sub/../private.txt:1");
  expect(app.server.last.raw).not.toContain("hidden-words");
  expect(session.notices).toContain("@link was not attached: your rules keep it from the model.");
});

test("pasted and piped text cannot attach a file", async () => {
  await using app = new App({ files: { "a.txt": "hidden-words" }, config, otherwise: "ok" });
  await app.run(["-p", "explain this log"], { stdin: "see @a.txt" });
  await (await app.open()).submit("explain\nsee @a.txt", { shown: "explain [Pasted text #1 +1 lines]" });
  expect(app.server.requests.map(({ raw }) => raw.includes("hidden-words"))).toEqual([false, false]);
});

test("large attachments share a part of the window, and the prompt still goes", async () => {
  const names = [..."abcdefgh"].map((name) => `${name}.txt`);
  const files = Object.fromEntries(names.map((name) => [name, "some words on a line\n".repeat(20_000)]));
  await using app = new App({ files, config, window: 16_000, script: ["ok"] });
  const session = await app.open();
  expect((await session.submit(names.map((name) => `@${name}`).join(" "))).text).toBe("ok");
  expect(session.notices).toContain("@h.txt was not attached: the other attachments fill the room for them.");
});
