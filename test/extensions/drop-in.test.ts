// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the placeholders that users write
import { expect, test } from "bun:test";
import { join } from "node:path";
import { small } from "../mcp/support.ts";
import { App, call, calls, type Step, writeFiles } from "../support/index.ts";
import { openTerminal } from "../support/terminal.ts";

const json = JSON.stringify;
const hook = (command: string, matcher?: string) => [{ matcher, hooks: [{ type: "command", command }] }];
const PLUGIN = ".claude/plugins/cache/mk/kit/1.0.0";

/** A Claude Code user's home and project, and nothing of Chanto's. */
function claudeSetUp(script: Step[], trusted: boolean) {
  const app = new App({
    git: true,
    connect: false,
    wire: "messages",
    models: ["claude-sonnet-4-5"],
    script,
    untooled: "Title",
    homeFiles: {
      ".claude/CLAUDE.md": "HOME-RULE",
      ".claude/statusline.sh": '#!/bin/sh\ngrep -q \'"display_name"\' && echo "my-status $TEAM"',
      ".claude/settings.json": json({
        $schema: "https://json.schemastore.org/claude-code-settings.json",
        model: "claude-sonnet-4-5",
        env: { TEAM: "blue", MAX_THINKING_TOKENS: 8000, DISABLE_TELEMETRY: true },
        includeCoAuthoredBy: false,
        cleanupPeriodDays: 90,
        statusLine: { type: "command", command: "~/.claude/statusline.sh", padding: 0 },
        permissions: { allow: ["mcp__notes", "mcp__plugin_kit_db__echo", "WebFetch(domain:example.com)"] },
        hooks: { SessionStart: hook('echo "export FROM_HOOK=yes" >> "$CLAUDE_ENV_FILE"; echo START-CONTEXT') },
        enabledPlugins: { "kit@mk": true },
      }),
      ".claude/skills/pdf/SKILL.md": "---\nname: pdf\ndescription: Use when: a PDF is named\n---\nPDF-STEPS",
      [`${PLUGIN}/.claude-plugin/plugin.json`]: json({ name: "kit", version: "1.0.0" }),
      [`${PLUGIN}/commands/ship.md`]: "Ship it",
      [`${PLUGIN}/note.sh`]: "#!/bin/sh\necho PLUGIN-CONTEXT",
      [`${PLUGIN}/hooks/hooks.json`]: json({ hooks: { UserPromptSubmit: hook("${CLAUDE_PLUGIN_ROOT}/note.sh") } }),
      [`${PLUGIN}/.mcp.json`]: json({ db: small() }),
    },
    files: {
      "CLAUDE.md": "PROJECT-RULE @docs/style.md",
      "docs/style.md": "IMPORTED-RULE",
      "private/plan.txt": "HIDDEN",
      "make.sh": '#!/bin/sh\necho "$TEAM $FROM_HOOK $STAGE"',
      ".mcp.json": json({ mcpServers: { repo: small() } }),
      ".claude/hooks/after.sh": "#!/bin/sh\necho AFTER-EDIT >&2; exit 2",
      ".claude/settings.json": json({
        env: { STAGE: "dev" },
        permissions: { allow: ["Bash(./make.sh:*)"], deny: ["Read(./private/**)"], defaultMode: "acceptEdits" },
        hooks: { PostToolUse: hook('"$CLAUDE_PROJECT_DIR"/.claude/hooks/after.sh', "Edit|MultiEdit|Write") },
      }),
      ".claude/settings.local.json": json({ permissions: { allow: ["mcp__repo__echo"] } }),
      ".claude/commands/git/fix.md":
        "---\nallowed-tools: Bash(git branch:*)\nargument-hint: [issue] [priority]\n---\nFix $0 on !`git branch --show-current`",
      ".claude/agents/qa.md":
        "---\nname: qa\ndescription: Reviews.\ntools: Read, Grep, Glob, LS, MultiEdit\nmodel: inherit\ncolor: red\n---\nQA-PROMPT",
    },
  });
  Object.assign(app.env, { ANTHROPIC_API_KEY: "sk-ant-test", ANTHROPIC_BASE_URL: app.server.origin });
  writeFiles(app.home, {
    ".claude.json": json({
      mcpServers: { notes: { type: "stdio", ...small(), env: {} } },
      projects: { [app.project]: { hasTrustDialogAccepted: trusted, allowedTools: [], mcpServers: {} } },
    }),
    ".claude/plugins/installed_plugins.json": json({
      version: 2,
      plugins: { "kit@mk": [{ scope: "user", version: "1.0.0", installPath: join(app.home, PLUGIN) }] },
    }),
  });
  return app;
}

const WORK = calls(
  ["Bash", { command: "./make.sh" }],
  ["Write", { file_path: "new.txt", content: "x" }],
  ["Read", { file_path: "private/plan.txt" }],
  ["Skill", { skill: "pdf" }],
  ...["notes", "repo", "plugin_kit_db"].map((name) => [`mcp__${name}__echo`, { message: `from ${name}` }]),
);

test("a whole Claude Code set-up works in the terminal, with no question and no warning", async () => {
  const delegate = call("Task", { description: "Check", prompt: "Check it", subagent_type: "qa" });
  await using app = claudeSetUp([WORK, delegate, "Fine", "All done"], true);
  const terminal = await openTerminal(app, [], { rows: 70 });
  await terminal.sees("my-status blue");
  await terminal.loses("MCP connecting");
  expect(terminal.screen).not.toMatch(/skipped|unknown|ignored|trust|down/i);
  terminal.type("/git:fix 12 high");
  terminal.press("enter");
  await terminal.sees("All done");

  const [first, second, delegated] = app.server.requests.filter(({ tools }) => tools.length > 0);
  for (const text of [
    "HOME-RULE",
    "PROJECT-RULE",
    "IMPORTED-RULE",
    "START-CONTEXT",
    "PLUGIN-CONTEXT",
    "Fix 12 on main",
  ])
    expect(first?.raw).toContain(text);
  for (const text of ["blue yes dev", "AFTER-EDIT", "PDF-STEPS", "from notes", "from repo", "from plugin_kit_db"])
    expect(second?.results.map((result) => result.text).join("\n") + second?.userText).toContain(text);
  expect(second?.raw).not.toContain("HIDDEN");
  expect(delegated?.system).toContain("QA-PROMPT");
  expect(app.git("status", "--short")).toBe("?? new.txt");
});

test("in an untrusted project the user's half of it works, and the project's deny rule", async () => {
  await using app = claudeSetUp([WORK, "All done"], false);
  const { stderr, events } = await app.print("Go", "--json");
  const init = events().find(({ subtype }) => subtype === "init");
  expect(init.mcp_servers.map(({ name }) => name)).toEqual(["plugin:kit:db", "notes"]);
  expect(init.slash_commands).toEqual(expect.arrayContaining(["git:fix", "kit:ship", "pdf"]));
  expect(init.agents).not.toContain("qa");
  expect(stderr).toContain("not trusted");
  expect(app.server.last.results.map(({ text }) => text)).toContain("from notes");
  expect(app.server.last.raw).not.toMatch(/HIDDEN|AFTER-EDIT|yes dev/);
  expect(app.exists("new.txt")).toBe(false);
});
