import { systemClock } from "../../platform/clock.ts";
import { withTilde } from "../../platform/paths.ts";
import { UsageFailure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { timeOfDay } from "../../view/format.ts";
import { logFile } from "./files.ts";
import { startVerbose, stopVerbose, verboseUntil } from "./verbose-switch.ts";

const WORDS = ["on", "off", "status"];

export const diagnosticsCommand: Command = {
  name: "diagnostics",
  args: "[on|off|status]",
  summary: "Log more detail on this machine, for 24 hours",
  duringTurn: true,
  subcommand: { words: WORDS, despiteSettings: true },
  run({ session, args, show }) {
    const word = args.toLowerCase() || "status";
    if (!WORDS.includes(word)) throw new UsageFailure("Usage: /diagnostics on|off|status");
    if (word === "on") startVerbose();
    if (word === "off") stopVerbose();
    const [until, now] = [verboseUntil(), systemClock.now()];
    const state = until
      ? `Diagnostics are on until ${timeOfDay(until, now)}. Every session also logs timings, sizes, and the redacted text of warnings and errors.`
      : "Diagnostics are off. /diagnostics on logs more for 24 hours.";
    const place = session.runtime.config.launch.ephemeral
      ? "This session writes no log, as it has --no-session-persistence."
      : `The log is ${withTilde(logFile(now))}.`;
    show(`${state}\n${place}`);
  },
};
