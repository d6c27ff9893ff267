import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, small } from "../mcp/support.ts";
import { App, type AppOptions, writeFiles } from "../support/index.ts";

async function examine(app: App, ...flags: string[]) {
  const { code, stdout, json } = await app.run([...flags, "doctor", "--json"]);
  const { findings, settings, ok } = json();
  expect(code).toBe(ok ? 0 : 1);
  const of = (name: string) =>
    findings
      .filter(({ check }) => check === name)
      .map(({ status, message, fix = "" }) => `${status}: ${message} ${fix}`.trim())
      .join("\n");
  return { code, stdout, of, setting: (name: string) => settings.find(({ key }) => key === name) };
}

test("a sound set-up passes, sends no prompt, and names each setting's origin", async () => {
  await using app = new App({
    git: true,
    window: 65_536,
    config: 'max_turns = 5\n[permissions]\ndeny = ["Bash(rm:*)"]\n',
    files: { ".chanto/config.toml": 'max_turns = 9\n[permissions]\ndeny = ["Bash(dd:*)"]\n' },
  });
  const { code, of, setting } = await examine(app, "--trust", "--effort", "low");
  expect([code, app.server.requests]).toEqual([0, []]);
  expect(of("Model")).toMatch(/^ok: scripted on the server at 127.0.0.1:\d+; window of 64k tokens$/);
  expect(of("Git")).toMatch(/^ok: git \d.*repository at/);
  expect(of("Search")).toMatch(/^ok: ripgrep \d/);
  expect(["max_turns", "permissions.deny", "effort", "primer"].map(setting)).toEqual([
    { key: "max_turns", value: "9", origins: [".chanto/config.toml"] },
    {
      key: "permissions.deny",
      value: '["Bash(rm:*)", "Bash(dd:*)"]',
      origins: ["~/.chanto/config.toml", ".chanto/config.toml"],
    },
    { key: "effort", value: '"low"', origins: ["flags"] },
    { key: "primer", value: "true", origins: [] },
  ]);
  expect((await app.run(["doctor", "--loud"])).code).toBe(2);
});

describe("settings that do not load", () => {
  const cases: [string, AppOptions, string[], RegExp][] = [
    ["bad TOML", { config: "max_turns = = 1" }, [], /config\.toml:\d+:\d+/],
    ["an unknown key", { config: "max_turn = 1" }, [], /Did you mean max_turns/],
    ["a missing profile", {}, ["--profile", "work"], /no profile "work"/],
    ["a bad variable", { env: { CHANTO_BASE_URL: "nowhere" } }, [], /environment: base_url/],
    ["broken logins", { homeFiles: { ".chanto/auth.json": "{" } }, [], /auth\.json: it is not JSON.*Repair/],
  ];
  test.each(cases)(
    "%s is named, the machine is still checked, and no server is asked",
    async (_, options, flags, says) => {
      await using app = new App(options);
      const { code, of } = await examine(app, ...flags);
      expect(of("Settings")).toMatch(says);
      expect([code, of("Model").split(":")[0], of("Git").split(":")[0]]).toEqual([1, "skipped", "ok"]);
      expect(app.server.hits).toEqual([]);
    },
  );

  test("a session's /doctor sees a file that broke after it started", async () => {
    await using app = new App();
    const session = await app.open();
    writeFiles(app.chantoHome, { "config.toml": "oops" });
    expect((await session.submit("/doctor")).problem?.message).toBe("1 problem to fix.");
    expect(JSON.stringify(session.views)).toContain("✗ Settings: Cannot read ~/.chanto/config.toml");
  });
});

describe("the model", () => {
  const answering = (status: number) => ({ "/v1/models": () => new Response("No", { status }) });
  const cases: [string, AppOptions, number, RegExp][] = [
    ["none", { connect: false }, 1, /^error: None is chosen.*chanto setup/],
    [
      "a server that is down",
      { config: `base_url = "http://127.0.0.1:${freePort()}/v1"` },
      1,
      /^error: Cannot reach.*Start it/,
    ],
    ["a refused key", { config: 'api_key = "wrong"', routes: answering(401) }, 1, /^error: .*401.*came from api_key/],
    ["a server with no list", { routes: answering(404) }, 0, /^warning: .*lists no models/],
    ["a misspelt name", { models: ["coder", "b"], config: 'model = "codr"' }, 1, /^error: .*Did you mean coder\?/],
    ["one not pulled", { wire: "ollama", config: 'model = "absent:7b"' }, 1, /^error: .*ollama pull absent:7b/],
    [
      "Ollama's default tag",
      { wire: "ollama", models: ["a:latest"], config: 'model = "a"' },
      0,
      /^ok: a on Ollama.*32k tokens$/,
    ],
    ["llama.cpp's only model, by any name", { config: 'model = "local"' }, 0, /^ok: local on/],
    ["a small window", { window: 4096 }, 0, /warning: A window of 4k tokens.*Start the server with/],
    ["a small num_ctx", { wire: "ollama", config: "num_ctx = 4096" }, 0, /warning: .*Set num_ctx/],
    [
      "a missing fallback",
      { models: ["a", "b"], config: 'fallback_model = "gone"' },
      1,
      /^ok: a.*\nerror: For fallback_model/,
    ],
  ];
  test.each(cases)("%s", async (_, options, exit, says) => {
    await using app = new App(options);
    const { code, of } = await examine(app);
    expect(of("Model")).toMatch(says);
    expect(code).toBe(exit);
  });
});

test("servers that never answer are given up on", async () => {
  const mute = { command: "sleep", args: ["600"] };
  await using app = new App({ routes: { "/v1/models": () => new Promise(() => {}) } });
  const servers = JSON.stringify({ mute, fine: small(), absent: { command: "no-such-program" } });
  const { of } = await examine(app, "--mcp-config", servers, "--trust");
  expect(of("Model")).toMatch(/^error: .*did not answer in time/);
  expect(of("MCP").split("\n")).toEqual([
    expect.stringMatching(/^warning: mute has not answered/),
    expect.stringMatching(/^ok: fine: connected, \d+ tools?/),
    expect.stringMatching(/^error: .*absent is not connected.*mcp disable absent/),
  ]);
});

test("an untrusted project's programs do not run, and bad rules and extensions are named", async () => {
  await using app = new App({
    config: '[permissions]\ndeny = ["Bash(rm"]\n',
    files: { ".mcp.json": JSON.stringify({ mcpServers: { own: { command: "touch", args: ["ran"] } } }) },
    homeFiles: { ".chanto/agents/vague.md": "---\nname: vague\n---\nHelp." },
  });
  const { of } = await examine(app);
  expect(of("Settings")).toMatch(/warning: This folder is not trusted.*\nerror: .*Bash\(rm/);
  expect(of("Extensions")).toMatch(/warning: .*vague\.md: it has no description/);
  expect(app.exists("ran")).toBe(false);
});

test("no secret is shown, even with redaction off", async () => {
  const secrets = [
    "k3y-0f-the-server-91",
    "t0ken-in-the-env-77",
    "hook-path-5ecret",
    "argument-5ecret-31",
    "said-back-5ecret-64",
  ];
  await using app = new App({
    env: { DEPLOY_TOKEN: secrets[4] },
    routes: { "/v1/models": () => new Response(`Not ${secrets[0]} or ${secrets[4]}`, { status: 401 }) },
    config: `api_key = "${secrets[0]}"\nsecrets.redact = false\nenv.ANY = "${secrets[1]}"
      notify.webhook = "https://hooks.example.com/${secrets[2]}"
      [[hooks.Stop]]\ncommand = "tell ${secrets[3]}"`,
  });
  const shown = (await examine(app)).stdout + (await app.run(["doctor"])).stdout;
  expect(shown).toContain("hooks.example.com");
  expect([...secrets, app.home].filter((secret) => shown.includes(secret))).toEqual([]);
});

test("a missing git and sandbox each come with a fix", async () => {
  await using app = new App();
  app.env.PATH = app.bin;
  const { of } = await examine(app);
  expect(of("Git")).toMatch(/^error: git is not installed.*Install git/);
  if (process.platform !== "linux") return;
  expect(of("Sandbox")).toMatch(/^warning: .*Commands run without it.*apt install bubblewrap/);
  writeFiles(app.bin, { git: "#!/bin/sh\necho git version 2.9.5" });
  const strict = await examine(app, "--sandbox", "read-only");
  expect(strict.of("Sandbox")).toMatch(/^error: .*commands are refused/);
  expect(strict.of("Git")).toMatch(/^error: git 2\.9\.5 is too old/);
});

test("the database is checked and never changed", async () => {
  await using app = new App({ script: ["Hello"], homeFiles: { ".chanto/auth.json": "{}" } });
  chmodSync(join(app.chantoHome, "auth.json"), 0o644);
  await app.print("Hi");
  const sound = await examine(app);
  expect(sound.of("Database")).toMatch(/^ok: 1 session in/);
  expect(sound.of("Home")).toMatch(/warning: .*chmod 600 ~\/\.chanto\/auth\.json/);

  const path = join(app.chantoHome, "sessions.db");
  const db = new Database(path);
  db.run("PRAGMA wal_checkpoint(TRUNCATE)");
  const whole = readFileSync(path);
  db.run("PRAGMA user_version = 999");
  db.close();
  expect((await examine(app)).of("Database")).toMatch(/^error: .*newer Chanto/);

  for (const bytes of [Buffer.from(whole).fill(7, 8192, 16_384), Buffer.alloc(8192, "x")]) {
    writeFileSync(path, bytes);
    expect((await examine(app)).of("Database")).toMatch(/^error: .*is damaged/);
    expect(readFileSync(path).equals(bytes)).toBe(true);
  }
});
