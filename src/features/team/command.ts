import type { Command } from "../../session/command.ts";
import { actsAtOnce } from "../goal/words.ts";

export const teamCommand: Command = {
  name: "team",
  args: "<task> [--agents N] | show|stop|resume|apply [id] | list",
  summary: "Split a task among agents that work in parallel, and merge what they do",
  duringTurn: (args) => actsAtOnce(args, ["status", "show", "list", "stop"]),
  subcommand: { converses: true, words: ["--agents", "list", "show", "stop", "resume", "apply"] },
  run: async (context) => (await import("./actions.ts")).runTeam(context),
};
