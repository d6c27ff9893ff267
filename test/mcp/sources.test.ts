// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the placeholders that users write
import { expect, test } from "bun:test";
import { join } from "node:path";
import { loadConfig } from "../../src/config/load.ts";
import { defineServer } from "../../src/extensions/mcp/definition.ts";
import { checkAllowed } from "../../src/extensions/mcp/restrictions.ts";
import { declaredServers } from "../../src/extensions/mcp/sources.ts";
import type { Launch } from "../../src/protocol/launch.ts";
import { App, writeFiles } from "../support/index.ts";
import { small } from "./support.ts";

async function load(app: App, launch: Partial<Launch> = {}) {
  using _ = app.enter();
  const managed = join(app.home, "managed");
  const config = await loadConfig(
    { cwd: app.project, frontend: "print", attends: [], overrides: {}, trust: true, ...launch },
    managed,
  );
  const { servers, problems } = declaredServers(config, managed);
  const outcomes = servers.map((server) => {
    try {
      const defined = defineServer(server, config);
      checkAllowed(server.name, defined, config);
      return [server.name, server.disabled ? "off" : defined.command || defined];
    } catch (error) {
      return [server.name, (error as Error).message];
    }
  });
  return { servers: Object.fromEntries(outcomes), problems };
}

/** Weakest first. Each also defines the servers of all those before it. */
const SOURCES = [
  "codex",
  "claude",
  "json",
  "toml",
  "projectCodex",
  "shared",
  "project",
  "claudeLocal",
  "local",
  "flag",
];
const table = (source: string) =>
  Object.fromEntries(SOURCES.slice(SOURCES.indexOf(source)).map((name) => [name, { command: source }]));
const toml = (source: string) =>
  Object.keys(table(source))
    .map((name) => `[mcp_servers.${name}]\ncommand = "${source}"\n`)
    .join("");

function everywhere(): App {
  const app = new App({
    config: toml("toml"),
    homeFiles: { ".codex/config.toml": toml("codex") },
    files: {
      ".codex/config.toml": toml("projectCodex"),
      ".mcp.json": `\ufeff${JSON.stringify({ mcpServers: table("shared") }, null, 2).replaceAll("\n", "\r\n")}`,
      ".chanto/config.toml": toml("project"),
      ".chanto/config.local.toml": toml("local"),
    },
  });
  const projects = { [app.project]: { mcpServers: table("claudeLocal") } };
  writeFiles(app.home, { ".claude.json": JSON.stringify({ mcpServers: table("claude"), projects }) });
  writeFiles(app.chantoHome, { "mcp.json": JSON.stringify({ mcpServers: table("json") }) });
  return app;
}

test("the strongest source that names a server gives it", async () => {
  await using app = everywhere();
  const { servers } = await load(app, { mcpServers: table("flag") });
  expect(servers).toEqual(Object.fromEntries(SOURCES.map((source) => [source, source])));
});

test("an untrusted project gives none, and the flags that stop discovery leave --mcp-config", async () => {
  await using app = everywhere();
  const from = async (launch: Partial<Launch>) => [...new Set(Object.values((await load(app, launch)).servers))];
  expect(await from({ trust: false })).toEqual(["codex", "claude", "json", "toml", "claudeLocal"]);
  expect(await from({ settingSources: ["user"] })).toEqual(["codex", "claude", "json", "toml"]);
  for (const flag of ["bare", "safeMode", "strictMcpConfig", "restricted"])
    expect(await from({ [flag]: true, mcpServers: table("flag") })).toEqual(["flag"]);
});

test("Codex's keys, a plugin's folder and a mistyped key are understood", async () => {
  await using app = new App({
    config: '[mcp_servers.typo]\ncomand = "x"',
    env: { T: "secret" },
    files: { "kit/.mcp.json": '{"db": {"command": "${CLAUDE_PLUGIN_ROOT}/db"}}', ".mcp.json": "{ broken" },
    homeFiles: {
      ".codex/config.toml":
        '[mcp_servers.web]\nurl = "https://example.test"\nbearer_token_env_var = "T"\nhttp_headers = { A = "b" }\nstartup_timeout_ms = 500\n[mcp_servers.idle]\ncommand = "x"\nenabled = false',
    },
  });
  expect(await load(app, { pluginDirs: [app.path("kit")] })).toEqual({
    servers: {
      "plugin:kit:db": app.path("kit/db"),
      web: expect.objectContaining({ headers: { A: "b", Authorization: "Bearer secret" }, startup_timeout_sec: 0.5 }),
      idle: "off",
      typo: "there is no key comand (did you mean command?)",
    },
    problems: [expect.stringContaining(".mcp.json")],
  });
});

test("Claude Code's lists leave servers off, and an administrator's cannot be widened", async () => {
  const allowedMcpServers = [
    { serverName: "a" },
    { serverName: "b" },
    { serverName: "off" },
    { serverUrl: "https://*.corp.test" },
  ];
  await using app = new App({
    homeFiles: {
      "managed/managed-settings.json": JSON.stringify({
        allowedMcpServers,
        deniedMcpServers: [{ serverCommand: ["bad"] }],
      }),
      ".claude/settings.json": JSON.stringify({
        allowedMcpServers: [{ serverName: "c" }],
        disabledMcpjsonServers: ["off"],
      }),
    },
    files: {
      ".mcp.json": JSON.stringify({
        a: { command: "good" },
        b: { command: "bad" },
        c: { command: "good" },
        off: { command: "good" },
        inside: { url: "https://MCP.corp.test/x" },
        outside: { url: "https://other.test/.corp.test" },
      }),
    },
  });
  const unlisted = "it is not on the list of allowed MCP servers";
  expect((await load(app)).servers).toEqual({
    a: "good",
    b: "it is on the list of denied MCP servers",
    c: unlisted,
    off: "off",
    inside: expect.objectContaining({ transport: "http" }),
    outside: unlisted,
  });
  writeFiles(app.home, { "managed/managed-mcp.json": '{"mcpServers": {"a": {"command": "theirs"}}}' });
  expect((await load(app, { mcpServers: { b: { command: "mine" } } })).servers).toEqual({ a: "theirs" });
});

test("servers are added, listed, shown and removed from the shell", async () => {
  await using app = new App();
  const mcp = (...words: string[]) => app.run(["mcp", ...words]);
  const { command, args } = small();
  expect((await mcp("add", "s", "-e", "KEY=hush=hush", "--", command, ...args, "--help")).stdout).toContain("Added s");
  expect((await mcp("list")).stdout).toMatch(/s\s+connected, 7 tools\s+local/);
  const shown = (await mcp("get", "s")).stdout;
  expect([shown.includes("KEY"), shown.includes("hush")]).toEqual([true, false]);
  expect((await mcp("add", "s", "--", "other")).stderr).toContain("already");
  expect((await mcp("add-json", "t", '{"args": []}')).code).toBe(2);

  await mcp("add-json", "s", '{"type": "sse", "url": "https://example.test", "headers": {"A": "b"}}', "-s", "project");
  expect(Bun.TOML.parse(await Bun.file(app.path(".chanto/config.toml")).text())).toEqual({
    mcp_servers: { s: { transport: "sse", url: "https://example.test", headers: { A: "b" } } },
  });
  expect((await mcp("remove", "s")).stderr).toContain("Choose one with -s");
  await mcp("remove", "s", "-s", "project");
  await mcp("remove", "s");
  expect(await Bun.file(join(app.chantoHome, "mcp.json")).json()).toEqual({});
});
