import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { App, call } from "../support/index.ts";

const marks = (text) => text.match(/\b[A-Z]+_MARK\b/g) ?? [];

async function sent(options, launch = {}, prompt = "hi") {
  await using app = new App({ otherwise: "ok", ...options });
  options.prepare?.(app);
  const session = await app.open({ attends: [], cwd: app.path(options.cwd ?? "."), ...launch });
  await session.submit(prompt);
  return { text: app.server.last.userText, requests: app.server.requests, notices: session.notices };
}

test("the user's files come first, then each folder's from the root down", async () => {
  const { text } = await sent({
    git: true,
    cwd: "sub",
    homeFiles: {
      ".chanto/AGENTS.md": "OWN_MARK",
      ".claude/CLAUDE.md": "HOME_MARK",
      ".claude/rules/a.md": "HOMERULE_MARK",
    },
    files: {
      "AGENTS.md": "AGENTS_MARK",
      "CLAUDE.md": "CLAUDE_MARK",
      ".claude/rules/deep/a.md": "RULE_MARK",
      "CLAUDE.local.md": "LOCAL_MARK",
      "sub/AGENTS.md": "REPLACED_MARK",
      "sub/AGENTS.override.md": "SUB_MARK",
    },
  });
  expect(marks(text)).toEqual(
    ["OWN", "HOME", "HOMERULE", "AGENTS", "CLAUDE", "RULE", "LOCAL", "SUB"].map((name) => `${name}_MARK`),
  );
});

test("a file that is linked, copied or imported again is sent once", async () => {
  const { text } = await sent({
    files: { "AGENTS.md": "ONE_MARK\n", "CHANTO.md": "\uFEFFONE_MARK\r\n\r\n", "CLAUDE.local.md": "@AGENTS.md" },
    prepare: (app) => symlinkSync("AGENTS.md", app.path("CLAUDE.md")),
  });
  expect(marks(text)).toEqual(["ONE_MARK"]);
});

test("imports go four hops, and not out of code", async () => {
  const chain = Object.fromEntries(
    ["A", "B", "C", "D", "E"].map((name, n) => [`docs/${n}.md`, `${name}_MARK See @${n + 1}.md.`]),
  );
  const { text } = await sent({
    files: { "agents.md": "@docs/0.md `@x.md`\n```\n@x.md\n```", "x.md": "CODE_MARK", ...chain },
  });
  expect(marks(text)).toEqual(["A_MARK", "B_MARK", "C_MARK", "D_MARK"]);
});

test("an untrusted project cannot pull in outside files, secrets or other agents' rules", async () => {
  const options = {
    homeFiles: { "notes.md": "IMPORTED_MARK", "linked.md": "LINKED_MARK" },
    files: { "AGENTS.md": "@~/notes.md @.env", ".env": "SECRET_MARK", "GEMINI.md": "GEMINI_MARK" },
    prepare: (app) => symlinkSync(join(app.home, "linked.md"), app.path("CLAUDE.md")),
  };
  const untrusted = await sent(options);
  expect(marks(untrusted.text)).toEqual([]);
  expect(untrusted.notices.join()).toContain("not trusted");
  expect(marks((await sent(options, { trust: true })).text)).toEqual(["IMPORTED_MARK", "LINKED_MARK", "GEMINI_MARK"]);
});

test("a subfolder's file and a path rule load on first touch, once", async () => {
  const { requests } = await sent({
    files: {
      "api/CLAUDE.md": "API_MARK",
      "api/a.py": "",
      "api/b.ts": "",
      ".claude/rules/ts.md": "\uFEFF---\r\ndescription: Use when: typing\r\nPaths: **/*.{ts,tsx}\r\n---\r\nTS_MARK",
    },
    script: ["api/a.py", "api/b.ts", "api/b.ts"].map((file_path) => call("Read", { file_path })),
  });
  expect(requests.map(({ userText }) => marks(userText))).toEqual([
    [],
    ["API_MARK"],
    ["API_MARK", "TS_MARK"],
    ["API_MARK", "TS_MARK"],
  ]);
});

test("--bare sends no instructions", async () => {
  expect(marks((await sent({ files: { "AGENTS.md": "ONE_MARK" } }, { bare: true })).text)).toEqual([]);
});

test("the first prompt gets a file list and the small files that it names", async () => {
  const files = {
    "src/cart.py": "CART_MARK",
    "big.txt": "BIG_MARK ".repeat(2000),
    "id.pem": "KEY_MARK",
    "out/x": "",
    ".gitignore": "/out/",
  };
  const { text } = await sent({ files }, {}, "fix src/cart.py, big.txt and id.pem");
  expect(marks(text)).toEqual(["CART_MARK"]);
  expect(text).toContain("./: big.txt id.pem src/\nsrc/: cart.py");
  expect((await sent({ files, config: "primer = false" }, {}, "fix src/cart.py")).text).not.toMatch(
    /CART_MARK|big.txt/,
  );
});
