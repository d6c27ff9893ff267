import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { factsOf } from "../../src/features/share/facts.ts";
import { App, call, writeFiles } from "../support/index.ts";
import { playBusyTurn, SECRET, share } from "./support.ts";

test("a share is redacted with redaction off, and holds no home path, instructions or checkpoint", async () => {
  await using app = new App({ files: { "AGENTS.md": "Private house rules" } });
  const id = await playBusyTurn(app, `${"x".repeat(100)} ${SECRET} ${app.home}/a ${app.home}work`);
  expect(app.server.requests.at(-1).raw).toContain(SECRET);
  const { path, page } = await share(app, id.slice(0, 8));
  expect([path, statSync(path).mode & 0o777]).toEqual([join(app.chantoHome, "shares", `${id}.html`), 0o600]);
  expect(page).toContain(`[REDACTED:DB_PASSWORD] ~/a ${app.home}work`);
  for (const hidden of [SECRET.slice(0, 9), `${app.home}/`, "Private house rules", "checkpoint", "\x1b"])
    expect(page).not.toContain(hidden);
});

test("--no-tool-output leaves results, diffs and attached files out of the page and its data", async () => {
  await using app = new App({ files: { "notes.txt": "attached words" } });
  await playBusyTurn(app, "Fix it, see @notes.txt");
  const hidden = ["return round", "DB_PASSWORD"];
  for (const text of hidden) expect((await share(app)).page).toContain(text);
  const { page } = await share(app, "--no-tool-output");
  for (const text of [...hidden, "attached words"]) expect(page).not.toContain(text);
  expect(page).toContain("cat .env");
});

test("images, signatures and a key that spans a diff's lines stay behind", async () => {
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
  const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
  const content = `-----BEGIN PRIVATE KEY-----\n${body}\n${body}\n-----END PRIVATE KEY-----\n`;
  await using app = new App({
    wire: "messages",
    config: "[secrets]\nredact = false",
    files: { "a.png": Buffer.from(png, "base64") },
    script: [
      { reasoning: "Hm.", ...call("Read", { file_path: "a.png" }) },
      call("Write", { file_path: "k", content }),
      "ok",
    ],
  });
  await app.print("go", "--dangerously-skip-permissions");
  const { page } = await share(app);
  expect(page).toContain("[An image was left out.]");
  for (const hidden of [png.slice(0, 20), "signature", body]) expect(page).not.toContain(hidden);
});

test("the cost is shown as far as it is known", () => {
  const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
  const cost = (...costs) =>
    factsOf({ time: 0, entries: [], requests: costs.map((costUsd) => ({ usage: { ...usage, costUsd } })) }).at(-1)[1];
  expect([cost(1, 0.5), cost(0.0012), cost(0), cost(1, undefined), cost(undefined), cost()]).toEqual([
    "$1.50",
    "$0.0012",
    "$0.00",
    "At least $1.00",
    "Unavailable",
    "Unavailable",
  ]);
});

test("--gist shows the exact bytes and runs gh only after a typed yes", async () => {
  await using app = new App({ script: ["héllo \u202e\x9b"] });
  writeFiles(app.bin, { gh: `#!/bin/sh\necho "$@" > args; cat > sent; echo https://gist.example/1` });
  const id = (await app.print("hi", "--output-format", "json")).json().session_id;
  const { page } = await share(app);
  for (const stdin of ["", "y\n", "no\n"]) {
    const { code, stderr } = await app.run(["share", "--gist"], { stdin });
    expect([code, stderr.includes("Nothing was uploaded"), app.exists("args")]).toEqual([1, true, false]);
  }
  const { stdout } = await app.run(["share", "--gist"], { stdin: "yes\n" });
  expect(stdout).toEndWith(`${page}https://gist.example/1\n`);
  expect([app.read("args"), app.read("sent")]).toEqual([`gist create --filename ${id}.html -\n`, page]);

  writeFiles(app.bin, { gh: "#!/bin/sh\necho not logged in >&2; exit 4" });
  expect((await app.run(["share", "--gist"], { stdin: "yes\n" })).stderr).toContain("not logged in");
}, 20_000);

test("share refuses an unknown flag, an unknown session and an empty project", async () => {
  await using app = new App();
  const errors = await Promise.all([["--no-tool-outputs"], ["nope"], []].map((words) => app.run(["share", ...words])));
  expect(errors.map(({ stderr }) => stderr.split("\n")[0])).toEqual([
    "Error: share does not take --no-tool-outputs.",
    'Error: No session matches "nope".',
    "Error: There is no conversation here yet.",
  ]);
});

test("/export writes redacted Markdown, and replaces a file only when told to", async () => {
  await using app = new App({ files: { "notes.md": "mine" } });
  const id = await playBusyTurn(app, "Fix it");
  const session = await app.open({ resume: id });
  await session.submit("/export");
  const text = app.read(`chanto-${id.slice(0, 8)}.md`);
  expect(text).toStartWith("# Fix it\n");
  for (const part of [
    "## User\n\n> Fix it",
    "[REDACTED:DB_PASSWORD]",
    "~/notes",
    "```diff\n--- cart.py",
    "## The cause",
  ])
    expect(text).toContain(part);

  session.answers.push(false, true);
  await session.submit("/export notes.md");
  expect(app.read("notes.md")).toBe("mine");
  await session.submit("/export notes.md");
  expect(app.read("notes.md")).toBe(text);
  app.write({ "notes.md": "mine" });
  expect([(await app.print("/export notes.md", "-c")).code, app.read("notes.md")]).toEqual([1, "mine"]);
});
