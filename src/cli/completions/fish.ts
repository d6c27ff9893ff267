import { quote } from "../../workspace/shell/quote.ts";
import type { Flag } from "../flag.ts";
import { HEADER, needsValue, type Script } from "./script.ts";

function valueOptions(flag: Flag): string[] {
  if (!needsValue(flag)) return [];
  if (flag.choices) return ["-x", "-a", quote(flag.choices.join(" "))];
  if (flag.completes === "folder") return ["-x", "-a", "'(__fish_complete_directories)'"];
  return flag.completes === "file" ? ["-r", "-F"] : ["-x"];
}

export const fish: Script = (flags, commands) => {
  const noCommand = quote(`not __fish_seen_subcommand_from ${commands.map(({ name }) => name).join(" ")}`);
  const lines = [
    ["-f"],
    ...commands.map(({ name, summary }) => ["-n", noCommand, "-a", name, "-d", quote(summary)]),
    ...commands
      .filter(({ words }) => words.length > 0)
      .map(({ name, words }) => ["-n", quote(`__fish_seen_subcommand_from ${name}`), "-a", quote(words.join(" "))]),
    ...flags.map((flag) => [
      ...flag.names.flatMap((name) => [name.length === 1 ? "-s" : "-l", name]),
      ...valueOptions(flag),
      "-d",
      quote(flag.summary),
    ]),
  ];
  return `${HEADER}\n${lines.map((words) => `complete -c chanto ${words.join(" ")}\n`).join("")}`;
};
