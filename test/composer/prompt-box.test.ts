import { describe, expect, test } from "bun:test";
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { PathIndex } from "../../src/features/composer/path-index.ts";
import { App, eventually, forAll, sse, stallAfter } from "../support/index.ts";

describe("history", () => {
  const fileOf = (app: App) =>
    join(app.chantoHome, "prompts", readdirSync(join(app.chantoHome, "prompts"))[0] as string);

  test("is private, redacted, newest first, and survives a line cut short", async () => {
    await using app = new App();
    const { client } = await app.open();
    const token = `ghp_${"a1B2c3".repeat(6)}`;
    for (const text of ["one", "two\nlines", `use ${token}`, " "]) await client.send("rememberPrompt", { text });
    appendFileSync(fileOf(app), '\n"cut sho');
    await client.send("rememberPrompt", { text: "one" });
    expect(await client.send("promptHistory")).toEqual(["one", `use ${token}`, "two\nlines"]);
    expect(await (await app.open()).client.send("promptHistory")).toEqual([
      "one",
      expect.stringMatching(/^use /),
      "two\nlines",
    ]);
    expect(readFileSync(fileOf(app), "utf8")).not.toContain(token);
    expect(statSync(fileOf(app)).mode & 0o777).toBe(0o600);
  });

  test("stays bounded, keeping the newest", async () => {
    await using app = new App();
    const { client } = await app.open();
    for (let at = 0; at < 30; at++) await client.send("rememberPrompt", { text: `${at} ${"word ".repeat(18_000)}` });
    expect(statSync(fileOf(app)).size).toBeLessThan(2_000_000);
    expect((await (await app.open()).client.send("promptHistory"))[0]).toStartWith("29 ");
  });

  test("is not written by a session that saves nothing", async () => {
    await using app = new App();
    const { client } = await app.open({ ephemeral: true });
    await client.send("rememberPrompt", { text: "one" });
    expect(await client.send("promptHistory")).toEqual(["one"]);
    expect(existsSync(join(app.chantoHome, "prompts"))).toBe(false);
  });
});

describe("path completion", () => {
  test("ranks exact, prefix, recent use, then looser matches", async () => {
    const ranked = [
      "lib/deep/Cart.py",
      "cartoon.md",
      "c/a/r/t/used.py",
      "test_cart.py",
      "x/my-carts/a.py",
      "clear_test.py",
    ];
    const index = await PathIndex.of([...ranked, "other.py"].sort());
    expect(index.search("cart", 20, new Set(["c/a/r/t/used.py"])).filter((path) => !path.endsWith("/"))).toEqual(
      ranked,
    );
  });

  test("narrowing key by key finds what a fresh search finds", () =>
    forAll(50, async (random) => {
      const files = [...new Set(random.list(60, () => `a${random.text(10, [..."abcB/._"])}x`))];
      const typed = await PathIndex.of(files);
      let query = "";
      for (let keys = 0; keys < 8; keys++) {
        query = random.chance(0.3) ? query.slice(0, -1) : query + random.pick([..."abc/."]);
        expect(typed.search(query, 10, new Set())).toEqual((await PathIndex.of(files)).search(query, 10, new Set()));
      }
    }));

  test("lists folders, skips ignored files unless spelled out, and reaches outside the project", async () => {
    const files = { ".gitignore": "dist\n", "src/cart.py": "", "dist/cart.js": "" };
    await using app = new App({ files, homeFiles: { "notes.md": "" }, git: true });
    const { client } = await app.open();
    const found = [];
    for (const query of ["", "cart", "src/", "dist/ca", "~/no"])
      found.push(await client.send("completePath", { query }));
    expect(found).toEqual([
      ["dist/", "src/", ".gitignore"],
      ["src/cart.py"],
      ["src/cart.py"],
      ["dist/cart.js"],
      ["~/notes.md"],
    ]);
  });
});

describe("suggestions", () => {
  const config = "prompt_suggestions = true";

  test("follow a turn, stay out of the conversation, and go at the next prompt", async () => {
    await using app = new App({ config, script: ["Fixed.", '"run the tests"', "Ran.", "!rm -rf build"] });
    const session = await app.open();
    await session.submit("fix it");
    await session.event("status", ({ change }) => change.suggestion === "run the tests");
    await session.submit("more");
    await eventually(async () => Object.values((await session.client.snapshot()).status.spend)[0]?.requests === 4);
    expect(app.server.requests[2]?.raw).not.toContain("run the tests");
    expect((await session.client.snapshot()).status.suggestion).toBeNull();
  });
});

describe("warming a local model", () => {
  test("sends what comes before the prompt, once, and logs nothing", async () => {
    await using app = new App({ files: { "AGENTS.md": "Use tabs." }, script: ["x", "Hello"] });
    const session = await app.open();
    await Promise.all([session.client.send("typing"), session.client.send("typing")]);
    const warming = await eventually(() => app.server.requests[0]);
    expect(warming.body.max_tokens ?? warming.body.max_completion_tokens).toBe(1);
    expect(warming.raw).toContain("Use tabs.");
    expect((await session.entries()).filter(({ kind }) => kind !== "state")).toEqual([]);

    expect((await session.submit("hi")).text).toBe("Hello");
    const [before, after] = app.server.requests.map(({ messages }) => messages.map(({ text }) => text).join("\n"));
    expect(after).toStartWith(before?.replace(/\s*\.$/, "") as string);
    expect(after?.match(/Use tabs/g)).toHaveLength(1);
    expect([app.server.last.system, app.server.last.body.tools]).toEqual([warming.system, warming.body.tools]);
  });

  test.each([
    ["hangs", stallAfter()],
    ["fails", { status: 500 }],
  ])("that %s does not touch the real request", async (_, first) => {
    await using app = new App({ script: [first, "Hello"] });
    const session = await app.open();
    await session.client.send("typing");
    await eventually(() => app.server.requests[0]);
    expect((await session.submit("hi")).text).toBe("Hello");
    expect(session.notices).toEqual([]);
  });

  test("that is part-way through shows its progress, and esc ends the wait", async () => {
    const raw = sse({ choices: [{ delta: {} }], prompt_progress: { total: 100, cache: 0, processed: 40 } });
    await using app = new App({ script: [{ raw, end: "stall" }] });
    const session = await app.open();
    await session.client.send("typing");
    await eventually(() => app.server.requests[0]);
    // The progress has no event of its own until a turn waits on it.
    await Bun.sleep(500);
    const turn = session.submit("hi");
    expect(await session.event("activity")).toMatchObject({ text: "Reading the prompt", fraction: 0.4 });
    await session.client.send("interrupt");
    expect((await turn).outcome).toBe("interrupted");
  });

  test("can be turned off", async () => {
    await using app = new App({ config: "warm_cache = false", script: ["Hello"] });
    const session = await app.open();
    await session.client.send("typing");
    await Bun.sleep(100);
    expect((await session.submit("hi")).text).toBe("Hello");
    expect(app.server.requests).toHaveLength(1);
  });
});
