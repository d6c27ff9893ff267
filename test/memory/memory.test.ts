import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { App, call } from "../support/index.ts";

const save = (more: object) => call("Memory", { action: "save", name: "tabs", body: "Likes tabs.", ...more });

test("a note reaches the next session, and the shell can list, show, remove and restore it", async () => {
  await using app = new App({ script: ["ok"] });
  await (await app.open()).submit("#We deploy from main");
  await app.print("# A heading, in a script");
  expect((await app.server.request(0)).userText).toContain("- we-deploy-from-main: We deploy from main");
  const memory = async (...words: string[]) => (await app.run(["memory", ...words])).stdout;
  expect(await memory("show", "we-deploy-from-main")).toContain("We deploy from main");
  await memory("rm", "we-deploy-from-main");
  expect(await memory("list")).toContain("No memories");
  await memory("undo");
  expect(await memory("list")).toContain("We deploy from main");
});

test("a Markdown document or an issue number is a prompt, not a note", async () => {
  await using app = new App({ script: ["one", "two"] });
  const session = await app.open();
  expect((await session.submit("# Task\nFix it")).text).toBe("one");
  expect((await session.submit("#12 is broken")).text).toBe("two");
});

test("the model saves for the project freely, and for the user only with approval", async () => {
  await using app = new App({
    script: [
      save({ name: "../../MEMORY" }),
      call("Memory", { action: "read", name: "note" }),
      save({ scope: "user" }),
      call("Memory", { action: "delete", name: "mine" }),
      "ok",
    ],
    homeFiles: {
      ".chanto/memory/mine.md": "\uFEFF---\r\nType: User\r\ndescription: Mine: all mine\r\n---\r\nText\r\n",
    },
  });
  await (await app.open({ attends: [] })).submit("go");
  const { results, userText, body } = await app.server.request(4);
  expect(results.map(({ text }) => text)).toEqual([
    "Saved the project memory note.",
    "Likes tabs.",
    expect.stringContaining("needs approval"),
    expect.stringContaining("There is no project memory named mine"),
  ]);
  expect(userText).toContain("- mine: Mine: all mine [+]");
  expect(readdirSync(`${app.chantoHome}/memory`)).toEqual(["mine.md"]);
  const tool = body.tools.find((one: { function: { name: string } }) => one.function.name === "Memory");
  expect(JSON.stringify(tool).length).toBeLessThan(500);
});

test("secrets are refused, even with redaction off", async () => {
  await using app = new App({ config: "[secrets]\nredact = false", env: { DB_PASSWORD: "c0rrect-h0rse-9" } });
  const session = await app.open();
  for (const input of ["#it is c0rrect-h0rse-9", `/memory --agents use ghp_${"aB3x".repeat(9)}`])
    expect((await session.submit(input)).problem?.message).toContain("secret");
  expect(app.exists("AGENTS.md")).toBe(false);
});

test("the index is bounded, shares its room, is sent once, and is left out by --bare", async () => {
  const many = Array.from({ length: 200 }, (_, n) => [`.chanto/memory/n${n}.md`, `Fact ${n} ${"é".repeat(60)}`]);
  await using app = new App({ homeFiles: Object.fromEntries(many), script: ["1", "2", "3"] });
  const session = await app.open();
  for (const input of ["#ours", "one", "two"]) await session.submit(input);
  const sent = (await session.entries()).flatMap((one) =>
    one.kind === "reminder" && one.key === "memory" ? [one.text] : [],
  );
  expect(sent).toEqual([expect.stringContaining("- ours: ours")]);
  expect(Buffer.byteLength(sent[0]?.replace(/<\/?chanto>/g, "").trim() ?? "")).toBeWithin(3800, 4097);
  await (await app.open({ bare: true })).submit("three");
  expect((await app.server.request(2)).raw).not.toContain("Memor");
});

test("/memory edits, forgets and undoes, and adds to AGENTS.md in its own line endings", async () => {
  await using app = new App({ files: { "AGENTS.md": "# Rules\r\n- One" } });
  const session = await app.open({}, ["Second thoughts", true]);
  const shown = async (input: string) => {
    expect((await session.submit(input)).problem).toBeUndefined();
    return JSON.stringify(session.views.at(-1));
  };
  await shown("/memory delete the cache first");
  await shown("/memory --user mine");
  await shown("/memory edit delete-the-cache-first");
  await shown("/memory forget all");
  expect(await shown("/memory")).toContain('"rows":[["mine","user","user","mine"]]');
  await shown("/memory undo");
  expect(await shown("/memory open delete-the-cache-first")).toContain("Second thoughts");

  await shown("#Two --agents");
  expect(app.read("AGENTS.md")).toBe("# Rules\r\n- One\r\n- Two\r\n");
  app.write({ "AGENTS.md": "by hand" });
  expect((await session.submit("/memory undo")).problem?.message).toContain("changed since");
  expect(app.read("AGENTS.md")).toBe("by hand");
});

test("a note that starts like a flag is saved whole, for the project", async () => {
  await using app = new App({ script: [] });
  const session = await app.open();
  for (const input of ["/remember --user-agent is needed", "/memory"]) await session.submit(input);
  expect(session.views.at(-1)).toMatchObject({
    rows: [["user-agent-is-needed", "project", "project", "--user-agent is needed"]],
  });
});
