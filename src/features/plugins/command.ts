import type { Command } from "../../session/command.ts";

export const pluginCommand: Command = {
  name: "plugin",
  aliases: ["plugins"],
  args: "[list | install <plugin@market> [--yes] | uninstall | enable | disable | marketplace add|list|update|remove]",
  summary: "Manage plugins and the marketplaces that they come from",
  subcommand: { words: ["list", "install", "uninstall", "enable", "disable", "marketplace"] },
  run: async (context) => (await import("./manage.ts")).manage(context),
};
