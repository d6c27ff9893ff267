import type { Command } from "../../session/command.ts";

export const ACTIONS = [
  "list",
  "get",
  "add",
  "add-json",
  "remove",
  "reconnect",
  "enable",
  "disable",
  "login",
  "logout",
] as const;

export const mcpCommand: Command = {
  name: "mcp",
  args: "[list | get | remove | reconnect | enable | disable | login | logout <name> | add <name> <url> | add <name> -- <command> | add-json <name> <json>]",
  summary: "Show and manage MCP servers",
  duringTurn: true,
  subcommand: { words: [...ACTIONS] },
  run: async (context) => (await import("./manage.ts")).manage(context),
};
