import { join } from "node:path";
import { call } from "../../../test/support/script.ts";
import { json, RECORD, read, type Scenario, settings, stream, text, write } from "../scenario.ts";

const server = { command: process.execPath, args: [join(import.meta.dir, "../mcp-server.ts")] };
const MCP_CONFIG = JSON.stringify({ mcpServers: { shop: server } });
const AGENTS = JSON.stringify({ qa: { description: "Tests", prompt: "AGENT-PROMPT", tools: ["Bash"] } });
const shout = call("mcp__shop__shout", { word: "quiet" });
const skill = "---\nname: tidy\ndescription: SKILL-SUMMARY\n---\nSKILL-BODY for $ARGUMENTS\n";

export const extensions: Scenario[] = [
  {
    name: "instruction files",
    files: {
      "CLAUDE.md": "PROJECT-RULE @more.md",
      "more.md": "IMPORTED-RULE",
      "CLAUDE.local.md": "LOCAL-RULE",
      ".claude/rules/a.md": "FOLDER-RULE",
    },
    homeFiles: { ".claude/CLAUDE.md": "USER-RULE" },
    runs: [text("hi")],
    watch: ["PROJECT-RULE", "IMPORTED-RULE", "LOCAL-RULE", "FOLDER-RULE", "USER-RULE"],
  },
  {
    name: "path rules load with a file",
    files: {
      ".claude/rules/ts.md": '---\npaths: ["**/*.ts"]\n---\nTS-RULE',
      ".claude/rules/go.md": '---\npaths: ["**/*.go"]\n---\nGO-RULE',
      "src/a.ts": "1",
      "src/CLAUDE.md": "SRC-RULE",
    },
    script: [read("src/a.ts")],
    runs: [text("hi")],
    watch: ["TS-RULE", "GO-RULE", "SRC-RULE"],
  },
  {
    name: "a command's arguments",
    files: { ".claude/commands/ops/ship.md": "Ship $0 to $1, not $2: $ARGUMENTS" },
    runs: [text('/ops:ship api "the moon"')],
    watch: ['Ship api to the moon, not $2: api "the moon"'],
  },
  {
    name: "a command's shell output and tools",
    files: { ".claude/commands/go.md": "---\nallowed-tools: Write, Bash(echo:*)\n---\nState: !`echo FROM''-SHELL`" },
    script: [write("b.txt")],
    runs: [json("/go")],
    watch: ["State: FROM-SHELL"],
  },
  {
    name: "a skill is listed",
    files: { ".claude/skills/tidy/SKILL.md": skill },
    runs: [text("hi")],
    watch: ["SKILL-SUMMARY", "SKILL-BODY"],
  },
  {
    name: "the model uses a skill",
    files: { ".claude/skills/tidy/SKILL.md": skill },
    script: [call("Skill", { skill: "tidy", args: "src" })],
    runs: [text("hi")],
    watch: ["SKILL-BODY for src"],
  },
  {
    name: "--plugin-dir",
    files: { "kit/.claude-plugin/plugin.json": '{"name":"kit"}', "kit/skills/tidy/SKILL.md": skill },
    runs: [text("/kit:tidy src", "--plugin-dir", "kit")],
    watch: ["SKILL-BODY for src"],
  },
  {
    name: "--agent",
    runs: [json("hi", "--agents", AGENTS, "--agent", "qa")],
    watch: ["AGENT-PROMPT", '"name":"Write"'],
  },
  { name: "an unknown command", runs: [json("/no-such-command")] },
  {
    name: "an output style",
    files: {
      ".claude/output-styles/terse.md": "---\nname: terse\n---\nSTYLE-BODY",
      ...settings({ outputStyle: "terse" }),
    },
    runs: [stream("hi")],
    watch: ["STYLE-BODY"],
  },
  {
    name: "--mcp-config",
    script: [shout],
    runs: [stream("hi", "--mcp-config", MCP_CONFIG, "--allowedTools", "mcp__shop")],
    watch: ["QUIET"],
  },
  {
    name: "hooks see an MCP call",
    files: settings({
      hooks: { PostToolUse: [{ matcher: "mcp__shop__.*", hooks: [{ type: "command", command: RECORD }] }] },
    }),
    script: [shout],
    runs: [json("hi", "--mcp-config", MCP_CONFIG, "--allowedTools", "mcp__shop__shout")],
  },
  {
    name: "an MCP tool needs approval",
    files: { ".mcp.json": MCP_CONFIG },
    script: [shout],
    runs: [json("hi")],
    watch: ["QUIET"],
  },
  {
    name: "--strict-mcp-config",
    files: { ".mcp.json": MCP_CONFIG },
    runs: [stream("hi", "--strict-mcp-config")],
    watch: ["mcp__shop"],
  },
  { name: "a dead MCP server", runs: [stream("hi", "--mcp-config", '{"mcpServers":{"dead":{"command":"false"}}}')] },
  {
    name: "--permission-prompt-tool",
    script: [write("yes.txt"), write("no.txt")],
    runs: [json("hi", "--mcp-config", MCP_CONFIG, "--permission-prompt-tool", "mcp__shop__approve")],
    watch: ["NOT-THAT-FILE"],
  },
];
