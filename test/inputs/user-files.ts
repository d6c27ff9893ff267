import { call } from "../support/index.ts";
import { terminalWith } from "../support/terminal.ts";
import { CappedApp, cappedCommand } from "./capped.ts";

const pretty = (value) => `${JSON.stringify(value, null, 2)}\n`;
const document = (fields) => `---\n${fields}\n---\n\n# Notes\n\nServe the café's "special" first.\n\n- then - rest\n`;
const SERVERS = pretty({ mcpServers: { cafe: { command: "no-such-program", args: ["café"] } } });
const SETTINGS = pretty({ env: { DRINK: "café" }, permissions: { allow: ["Bash(printenv DRINK)"] } });

/** What the model was sent, from the first mention of the file's text on. */
const sent = (app) => {
  const { system, userText } = app.server.requests.at(-1) ?? {};
  return /Serve the[\s\S]*?rest/.exec(`${system}\n${userText}`)?.[0] ?? "";
};
const prompted =
  (...args) =>
  async (app) => ({ ...(await app.run(["--trust", "-p", ...args])), effect: sent(app) });
const listed =
  (...args) =>
  async (app) => {
    const result = await app.run(["--trust", ...args]);
    return { ...result, effect: result.stdout };
  };
const withDrink =
  (...args) =>
  async (app) => {
    app.server.script.push(call("Bash", { command: "printenv DRINK" }));
    return {
      ...(await app.run(["--trust", "-p", "hi", ...args])),
      effect: app.server.requests.at(-1)?.lastResult ?? "",
    };
  };
const inTerminal = (use) => async (app) => {
  const terminal = terminalWith(app, [...cappedCommand(), "--trust"], { columns: 160, rows: 50 });
  await terminal.sees("────");
  const effect = await use(terminal, app);
  return { code: 0, stdout: "", stderr: terminal.screen, effect };
};

/** Each kind of file that users write: where it goes, a clean sample, and a way to see what Chanto made of it. */
export const USER_FILES = {
  "config.toml": {
    path: ".chanto/config.toml",
    text: '# Mine\n[env]\nDRINK = "café"\n\n[permissions]\nallow = ["Bash(printenv DRINK)"]\n',
    use: withDrink(),
  },
  "settings.json": { path: ".claude/settings.json", text: SETTINGS, use: withDrink() },
  "--settings": { path: "given.json", text: SETTINGS, use: withDrink("--settings", "given.json"), pipe: true },
  ".mcp.json": { path: ".mcp.json", text: SERVERS, use: listed("mcp", "get", "cafe") },
  "--mcp-config": {
    path: "servers.json",
    text: SERVERS,
    use: listed("--mcp-config=servers.json", "mcp", "get", "cafe"),
    flag: true,
  },
  "--system-prompt-file": {
    path: "system.md",
    text: document("a: b"),
    use: prompted("hi", "--system-prompt-file", "system.md"),
    flag: true,
  },
  instructions: { path: "AGENTS.md", text: document("alwaysApply: true"), use: prompted("hi") },
  skill: {
    path: ".claude/skills/menu/SKILL.md",
    text: document("name: menu\ndescription: Serves\nallowed-tools: Read, Grep"),
    use: prompted("/menu"),
  },
  command: { path: ".claude/commands/menu.md", text: document("description: Serves"), use: prompted("/menu") },
  agent: {
    path: ".claude/agents/waiter.md",
    text: document("name: waiter\ndescription: Serves\ntools: Read, Grep"),
    use: prompted("hi", "--agent", "waiter"),
  },
  "output style": {
    path: ".claude/output-styles/menu.md",
    text: document("name: menu\ndescription: Serves"),
    use: prompted("hi", "--settings", '{"outputStyle":"menu"}'),
  },
  "plugin manifest": {
    path: "plug/.claude-plugin/plugin.json",
    text: pretty({ name: "menu", version: "1.0.0", description: "The café" }),
    use: listed("--plugin-dir=plug", "plugin", "list"),
  },
  "runner.toml": {
    path: "../home/.chanto/runner.toml",
    text: '[[job]]\nname = "café"\nprompt = "Serve"\ncwd = "../../project"\nenabled = true\n',
    use: listed("runner", "status"),
  },
  memory: {
    path: "../home/.chanto/memory/menu.md",
    text: document("description: The café\ntype: user"),
    use: listed("-p", "/memory list"),
  },
  "loop.md": {
    path: ".chanto/loop.md",
    text: document("a: b"),
    use: inTerminal(async (terminal, app) => {
      terminal.type("/loop 5m");
      terminal.press("enter");
      await terminal.sees("Fine.");
      return sent(app);
    }),
  },
  theme: {
    path: "../home/.chanto/themes/mine.toml",
    text: '# café\nbase = "nord"\naccent = "#e5a50a"\n',
    use: listed("-p", "/theme mine"),
    shows: "The theme is mine",
  },
  keybindings: {
    path: "../home/.chanto/keybindings.json",
    text: pretty({ bindings: [{ context: "Chat", bindings: { "ctrl+y": "chat:submit", "ctrl+g": "café" } }] }),
    use: inTerminal(async (terminal) => {
      await terminal.sees(/were left out|could not be read/);
      return /there is no .*/.exec(terminal.screen)?.[0] ?? "";
    }),
  },
};

/** Runs the executable with whatever `place` puts at the file's path. */
export async function tryFile(kind, place) {
  const { path, use } = USER_FILES[kind];
  await using app = new CappedApp({ otherwise: "Fine.", config: "[sandbox]\nenabled = false\n" });
  app.write({ [`${path}/../`]: "" });
  await place(app, app.path(path));
  const { code, stdout, stderr, effect } = await use(app);
  const neutral = (text) => text.replaceAll(app.root, "");
  return { code, effect: neutral(effect), said: neutral(stdout + stderr) };
}
