import { VERSION } from "../platform/version.ts";
import { findCommand } from "../session/dispatch.ts";
import { description, type Flag, synopsis } from "./flag.ts";
import { type Subcommand, subcommands } from "./subcommands.ts";

const WIDTH = 100;
const NAME_COLUMNS = 34;

type Row = [name: string, text: string];

export function commandSynopsis({ name, args }: Subcommand): string {
  return args ? `${name} ${args}` : name;
}

export async function helpText(groups: Record<string, Flag[]>): Promise<string> {
  const commands = await subcommands();
  const sections = [
    section("Usage", [
      ["chanto [flags] [prompt]", "Start a session"],
      ["chanto -p [flags] [prompt]", "Answer one prompt and exit; chanto exec is the same"],
      ["chanto [flags] <command> [words]", "Run a command"],
    ]),
    section(
      "Commands",
      commands.map((command) => [commandSynopsis(command), command.summary]),
    ),
    ...Object.entries(groups).map(([title, flags]) =>
      section(
        title,
        flags.map((flag) => [synopsis(flag), description(flag)]),
      ),
    ),
  ];
  return `Chanto ${VERSION}, a coding agent for the terminal that works with any model\n\n${sections.join("\n")}`;
}

export async function commandHelp(name: string): Promise<string> {
  const command = findCommand(await subcommands(), name);
  return command ? `Usage: chanto ${commandSynopsis(command)}\n\n${command.summary}\n` : "";
}

function section(title: string, rows: Row[]): string {
  const indent = " ".repeat(NAME_COLUMNS + 2);
  const lines = rows.map(([name, text]) => {
    const wrapped = Bun.wrapAnsi(text, WIDTH - indent.length).replaceAll("\n", `\n${indent}`);
    return name.length < NAME_COLUMNS - 1
      ? `  ${name.padEnd(NAME_COLUMNS)}${wrapped}`
      : `  ${name}\n${indent}${wrapped}`;
  });
  return `${title}:\n${lines.join("\n")}\n`;
}
