import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { App, call, writeFiles } from "../support/index.ts";

const agentsOf = async ({ client }) =>
  (await client.send("extensions")).agents.map(({ name, description }) => `${name}: ${description}`);

test("/agents adds, edits and removes a definition, each in force at once", async () => {
  await using app = new App();
  const path = join(app.chantoHome, "agents/qa.md");
  const session = await app.open({}, ['When: "tests" fail', "Run them."]);
  await session.submit("/agents add qa");
  expect(await agentsOf(session)).toContain('qa: When: "tests" fail');
  expect((await session.submit("/agents add QA")).problem?.message).toContain("already");

  const wrong = "---\nname: qa\n---\nRun them all.";
  session.answers.push(wrong, "---\nname: qa\ndescription: Always\n---\nRun them all.");
  await session.submit("/agents edit qa");
  expect(session.all("interaction").at(-1).interaction).toMatchObject({
    title: "Not saved: it has no description",
    initial: wrong,
  });
  expect(await agentsOf(session)).toContain("qa: Always");

  session.answers.push(false, true);
  await session.submit("/agents remove qa");
  expect(existsSync(path)).toBe(true);
  await session.submit("/agents remove qa");
  expect([existsSync(path), await agentsOf(session)]).toEqual([false, expect.not.arrayContaining(["qa: Always"])]);

  for (const [typed, says] of [
    ["add ../up", "letters, digits"],
    ["add qa --project", "trusted"],
    ["edit Explore", "no agent file"],
    ["rename qa", "Usage"],
  ])
    expect((await session.submit(`/agents ${typed}`)).problem?.message).toContain(says);
});

test("/agents edit does not replace a file that changed meanwhile without saying so", async () => {
  const text = (body: string) => `---\nname: qa\ndescription: Tests\n---\n${body}\n`;
  await using app = new App({ homeFiles: { ".chanto/agents/qa.md": text("One") } });
  const session = await app.open();
  const editing = session.submit("/agents edit qa");
  await session.question();
  writeFiles(app.chantoHome, { "agents/qa.md": text("Theirs") });
  await session.answer(text("Mine"));
  expect((await session.answer(null)).title).toContain("changed meanwhile");
  await editing;
  expect(readFileSync(join(app.chantoHome, "agents/qa.md"), "utf8")).toBe(text("Theirs"));
});

test("chanto customize has the model write the extension, then checks it", async () => {
  const write = call("Write", { file_path: ".chanto/agents/qa.md", content: "---\nname: qa\n---\nTest." });
  await using app = new App({ script: [write, "Written."] });
  const { code, stdout, stderr } = await app.run(["customize", "a tester", "--yolo"]);
  expect(app.server.last.userText).toContain("The wish: a tester");
  expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/Written\..*qa\.md: it has no description/s)]);
  expect((await app.run(["customize"])).stdout).toContain("skills/<name>/SKILL.md");
});
