import type { Command } from "../../session/command.ts";
import type { Feature } from "../../session/feature.ts";

const upgradeCommand: Command = {
  name: "upgrade",
  args: "[--check|--yes]",
  summary: "Install the newest release at upgrade_url",
  // Sessions saved by a newer Chanto stop every other command.
  subcommand: { despiteSettings: true, words: ["--check", "--yes"] },
  run: async (context) => (await import("./upgrade.ts")).upgrade(context),
};

export const upgradeFeature: Feature = { commands: async () => [upgradeCommand] };
