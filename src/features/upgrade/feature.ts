import type { Command } from "../../session/command.ts";
import type { Feature } from "../../session/feature.ts";

const upgradeCommand: Command = {
  name: "upgrade",
  args: "[--check|--yes]",
  summary: "Install the newest release at upgrade_url",
  subcommand: { words: ["--check", "--yes"] },
  run: async (context) => (await import("./upgrade.ts")).upgrade(context),
};

export const upgradeFeature: Feature = { commands: async () => [upgradeCommand] };
