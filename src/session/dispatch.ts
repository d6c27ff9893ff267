import { existsSync } from "node:fs";
import { nearestName } from "../platform/suggest.ts";
import { splitWords } from "../platform/text.ts";
import { Failure } from "../protocol/problem.ts";
import type { Submission } from "../protocol/turn.ts";
import type { Command } from "./command.ts";
import type { Feature } from "./feature.ts";
import type { Session } from "./session.ts";

export interface Invocation {
  command: Command;
  args: string;
  words: string[];
  fromShell?: boolean;
}

const SLASH_COMMAND = /^\/([\p{L}\p{M}\p{N}_:.-]+)(?:\s+([\s\S]*))?$/u;
/** A note is one line. A Markdown document, "#12 is broken" and "#include <x>" are prompts. */
const SIGIL = /^([!&]|#(?![#!\d]|include\b|define\b)(?=.*$))([\s\S]+)$/;

export async function shippedCommands(features: readonly Feature[]): Promise<Command[]> {
  return (await Promise.all(features.map((feature) => feature.commands?.() ?? []))).flat();
}

/** The commands that can be typed in a session. */
export async function slashCommands(session: Session): Promise<Command[]> {
  const shipped = (await shippedCommands(session.features)).filter((command) => !command.subcommand?.only);
  const found = await Promise.all(session.features.map((feature) => feature.discoverCommands?.(session) ?? []));
  const own = found.flat().filter(({ name }) => {
    const rival = findCommand(shipped, name);
    return !rival || yieldsTo(rival, name);
  });
  const taken = new Set(own.map(({ name }) => name));
  const left = shipped.flatMap((command) =>
    taken.has(command.name) ? (command.aliases ?? []).map((name) => ({ ...command, name, aliases: [] })) : [command],
  );
  return [...left, ...own];
}

/** Whether a shipped command leaves this name to one of the user's. */
export function yieldsTo(command: Command, name: string): boolean {
  return command.subcommand?.only === true || (command.replaceable === true && command.name === name);
}

export function findCommand<Named extends Pick<Command, "name" | "aliases">>(
  commands: readonly Named[],
  name: string,
): Named | undefined {
  return commands.find((command) => command.name === name) ?? commands.find(({ aliases }) => aliases?.includes(name));
}

/** The text of a submission that may be a command. */
export function commandText({ content: [first], literal }: Submission): string | undefined {
  const text = !literal && first?.type === "text" ? first.text.trim() : "";
  return SLASH_COMMAND.test(text) || SIGIL.test(text) ? text : undefined;
}

/** Resolves to nothing if the text is a prompt after all. Throws for a mistyped command. */
export async function parseCommand(session: Session, text: string): Promise<Invocation | undefined> {
  // A script's "# Fix the bug" is a heading. It can save a note with /remember.
  if (text.startsWith("#") && session.runtime.config.launch.frontend === "print") return undefined;
  const [, name = "", rest = ""] = SLASH_COMMAND.exec(text) ?? SIGIL.exec(text) ?? [];
  const commands = await slashCommands(session);
  const command = text.startsWith("/")
    ? (findCommand(commands, name) ?? findCommand(commands, name.toLowerCase()))
    : commands.find(({ sigil }) => sigil === name);
  if (command) return { command, args: rest.trim(), words: splitWords(rest) };
  // "/tmp is full" is a prompt.
  if (!text.startsWith("/") || existsSync(`/${name}`)) return undefined;

  const near = nearestName(
    name,
    commands.flatMap((known) => [known.name, ...(known.aliases ?? [])]),
  );
  throw new Failure(`There is no command /${name}.`, { fix: near ? `Did you mean /${near}?` : "/help lists them." });
}

export function runsAtOnce({ command: { duringTurn }, args }: Invocation): boolean {
  return typeof duringTurn === "function" ? duringTurn(args) : (duringTurn ?? false);
}
