import { FEATURES } from "../app/features.ts";
import type { Command } from "../session/command.ts";
import { findCommand, shippedCommands } from "../session/dispatch.ts";
import { SERVERS } from "./servers.ts";

export type Subcommand = Omit<Command, "run">;

/** The commands that run as `chanto <name>`. */
export async function subcommands(): Promise<Subcommand[]> {
  const commands = [
    ...(await shippedCommands(FEATURES)),
    ...SERVERS.map((server) => ({ ...server, subcommand: { only: true, converses: true } })),
  ];
  return commands.filter(({ subcommand }) => subcommand).sort((a, b) => a.name.localeCompare(b.name));
}

/** Loads the commands only for a word that could name one, which a real prompt seldom is. */
export async function subcommandNamed(word: string): Promise<Command["subcommand"]> {
  return /^[a-z][a-z-]*$/.test(word) ? findCommand(await subcommands(), word)?.subcommand : undefined;
}
