import { withTilde } from "../../platform/paths.ts";
import { UsageFailure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { logFiles, logFolder, tailOf } from "./files.ts";

const TAIL_LINES = 50;
/** Far more than any line holds. */
const LINE_BYTES = 1000;

export const logsCommand: Command = {
  name: "logs",
  args: "[--tail [lines]]",
  summary: "List the log files, or print the end of the latest",
  subcommand: { only: true, despiteSettings: true, words: ["--tail"] },
  async run({ args, show }) {
    const asked = /^(?:(--tail)(?:[ =]([1-9]\d*))?)?$/.exec(args);
    if (!asked) throw new UsageFailure("Usage: chanto logs [--tail [lines]]");
    const files = logFiles();
    const latest = files.at(-1);
    if (!latest) return show(`There are no logs yet in ${withTilde(logFolder())}.`);
    if (!asked[1]) return show(files.join("\n"));
    const count = Number(asked[2] ?? TAIL_LINES);
    show((await tailOf(latest, (count + 1) * LINE_BYTES)).slice(-count).join("\n"));
  },
};
