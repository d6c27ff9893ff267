import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { App, WIRE_NAMES } from "../support/index.ts";
import { saveAsClaude, share } from "./support.ts";

const said = ({ messages }) =>
  messages
    .map(({ role, text, calls = [] }) => [
      role,
      text.replace(/<chanto>.*?<\/chanto>/gs, "").trim(),
      ...calls.map(({ name }) => name),
    ])
    .filter((parts) => parts.slice(1).join(""));
const listed = async (app, ...words) => (await app.run(["sessions", ...words])).stdout;

test.each(WIRE_NAMES)("a Claude Code conversation with parallel calls continues on the %s wire", async (wire) => {
  await using app = new App({ wire, script: ["ok"] });
  const { id, path } = saveAsClaude(app, "parallel");
  const before = readFileSync(path, "utf8");
  expect((await app.print("next", "-r", id, "--output-format", "json")).json()).toMatchObject({
    session_id: id,
    result: "ok",
  });
  const [request] = app.server.requests;
  expect(request.messages.flatMap(({ calls = [] }) => calls.map(({ name }) => name))).toEqual([
    "Read",
    "Read",
    "Edit",
    "Bash",
  ]);
  expect(request.results.map(({ text }) => /gross|Shop|updated|1 failed/.exec(text)?.[0])).toEqual([
    "gross",
    "Shop",
    "updated",
    "1 failed",
  ]);
  expect(
    said(request)
      .filter(([role]) => role === "user")
      .map(([, text]) => text),
  ).toEqual(["Fix the discount", "Greet Ada", "next"]);
  expect([request.raw.includes("signature"), readFileSync(path, "utf8")]).toEqual([false, before]);
});

test("after a compaction the model gets the summary and what it spared, and the log keeps everything", async () => {
  await using app = new App({ script: ["ok"] });
  const { id } = saveAsClaude(app, "compacted");
  await app.print("next", "-r", id.slice(0, 8));
  expect(said(app.server.requests[0])).toEqual([
    ["user", "Earlier messages were replaced by this summary:\n\nThe user gave a word and a number."],
    ["assistant", "Noted too."],
    ["user", "What comes next?"],
    ["assistant", "The tests."],
    ["user", "next"],
  ]);
  expect(await listed(app, "--search", "walrus noted")).toContain(id.slice(0, 8));
});

test("they are listed with a mark until they are taken over, and only in their own project", async () => {
  await using app = new App({ otherwise: "ok" });
  const { id } = saveAsClaude(app, "parallel");
  saveAsClaude(app, "compacted", (text) => text.replaceAll(app.project, `${app.root}-project`));
  expect((await listed(app)).trim().split("\n").slice(2)).toEqual([
    expect.stringMatching(/Cart discount \(Claude Code\).*main/),
  ]);
  expect(await listed(app, "--search", "walrus")).toContain("No session");
  expect((await app.run(["sessions", "delete", id])).stderr).toContain("never changes its files");
  expect((await share(app, id)).page).toContain('class="added"');
  await app.print("copy", "-r", id, "--no-session-persistence");
  expect(await listed(app)).toContain("(Claude Code)");

  const session = await app.open({}, []);
  session.answers.push({ values: [id], action: "delete" }, { values: [id] });
  await session.submit("/resume");
  expect((await session.entries()).flatMap(({ shown }) => shown ?? [])).toEqual(["/greet Ada"]);
  const spend = Object.values((await session.client.snapshot()).status.spend);
  expect(spend).toMatchObject([{ requests: 5, input: 10_000, output: 100 }]);
  expect((await listed(app)).match(/Cart discount.*/g)).toEqual([expect.not.stringContaining("Claude Code")]);
}, 20_000);

test("a long transcript is listed from its two ends", async () => {
  await using app = new App();
  const filler = `${JSON.stringify({ type: "api-request-blob", message: "x".repeat(1e5) })}\n`.repeat(30);
  const middle = `\n${filler}{"type":"custom-title","customTitle":"Unseen"}\n${filler}`;
  saveAsClaude(app, "compacted", (text) => text.replace('\n{"type":"cost-state"}\n', middle));
  expect(await listed(app)).toContain("Remember the word walrus (Claude Code)");
});

test("import-session reads a transcript with a BOM, CRLF, results out of order and a torn last line", async () => {
  await using app = new App({ script: ["ok"] });
  const { path } = saveAsClaude(app, "parallel", (text) => {
    const lines = text.trim().split("\n");
    // As when the first of two parallel calls ends last: the chain then passes by the second call.
    const [first, second] = lines.filter((line) => line.includes('"tool_result"')).map((line) => JSON.parse(line).uuid);
    const forked = lines.map((line) => line.replace(`"parentUuid":"${second}"`, `"parentUuid":"${first}"`));
    return `\ufeff${forked.join("\r\n\r\n")}\r\n{"parentUuid":"to`;
  });
  const { stdout, stderr } = await app.run(["import-session", path]);
  expect(stderr).toContain("could not be read");
  await app.print("next", "-r", stdout.trim().split(" ").at(-1));
  expect(app.server.requests[0].results[1].text).toContain("# Shop");
});

test("a prompt sent during a turn comes along, as does the step that an automatic compaction spared", async () => {
  await using app = new App({ script: ["ok"] });
  const { id } = saveAsClaude(app, "steered");
  const session = await app.open({ resume: id });
  expect((await session.entries()).filter(({ kind }) => kind === "user")).toMatchObject([
    { content: [{ text: "Run the slow check" }] },
    { content: [{ text: "Also mind the walrus" }], midTurn: true },
  ]);
  await session.submit("next");
  expect(said(app.server.requests.at(-1)).slice(1)).toEqual([
    ["assistant", "", "Bash"],
    ["tool", "again"],
    ["assistant", "Checked."],
    ["user", "next"],
  ]);
});

test("an import that fails halfway leaves the conversation on offer", async () => {
  await using app = new App({ otherwise: "ok" });
  await app.print("makes the database");
  const { id } = saveAsClaude(app, "parallel");
  using db = new Database(join(app.chantoHome, "sessions.db"));
  db.run(
    "CREATE TRIGGER full BEFORE INSERT ON entries WHEN new.kind = 'result' BEGIN SELECT raise(ABORT, 'full'); END",
  );
  expect((await app.print("next", "-r", id)).code).toBe(1);
  expect(await listed(app)).toContain("Cart discount (Claude Code)");
});
