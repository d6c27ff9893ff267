import { nearestName } from "../../platform/suggest.ts";
import { Failure } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { Command } from "../../session/command.ts";
import { findCommand, slashCommands } from "../../session/dispatch.ts";

/** The terminal interface lists its own keys, since only it knows how they are bound. */
const HINTS = {
  tui: undefined,
  plain: "Ctrl+c stops a turn, ctrl+d exits, and a backslash at the end of a line continues it.",
  print: "chanto --help lists the flags.",
  http: "Start a message with a command's name to run it.",
  acp: "Start a message with a command's name to run it.",
};

const MORE = "/help <command> gives all its arguments.";

/** Longer arguments would squeeze every summary in the list. */
const LISTED_COLUMNS = 26;

function row({ name, aliases = [], args, summary, sigil }: Command, columns = Number.POSITIVE_INFINITY): string[] {
  const others = [...aliases.map((alias) => `/${alias}`), ...(sigil && !summary.includes(sigil) ? [sigil] : [])];
  const usage = `/${name}${args ? ` ${args}` : ""}`;
  return [
    args && usage.length > columns ? `/${name} …` : usage,
    others.length > 0 ? `${summary} (also ${others.join(", ")})` : summary,
  ];
}

const help: Command = {
  name: "help",
  args: "[command]",
  summary: "List the commands, or explain one",
  duringTurn: true,
  async run({ session, args, show }) {
    const all = (await slashCommands(session)).sort((a, b) => a.name.localeCompare(b.name));
    if (!args) {
      const notes = [MORE, HINTS[session.runtime.config.launch.frontend]].flatMap((text): View[] =>
        text ? [{ kind: "text", text, tone: "dim" }] : [],
      );
      show({
        kind: "group",
        views: [{ kind: "table", title: "Commands", rows: all.map((one) => row(one, LISTED_COLUMNS)) }, ...notes],
      });
      return session.agent.emit({ type: "list-keys" });
    }
    const name = args.replace(/^\//, "").toLowerCase();
    const command = findCommand(all, name);
    if (command) return show({ kind: "table", rows: [row(command)] });
    const near = nearestName(
      name,
      all.map((known) => known.name),
    );
    throw new Failure(`There is no command /${name}.`, { fix: near ? `Did you mean /${near}?` : "/help lists them." });
  },
};

const exit: Command = {
  name: "exit",
  aliases: ["quit"],
  summary: "Save the session and leave",
  duringTurn: true,
  // Closing waits for this command's turn to end.
  run: ({ session }) => void session.close(),
};

export const commands: Command[] = [help, exit];
