import type { Command } from "../../session/command.ts";
import { actsAtOnce } from "./words.ts";

export const commands: Command[] = [
  {
    name: "goal",
    args: "[--bg] <aim> | status|pause|stop|resume [id] | list",
    summary: "Agree on runnable criteria, then work until they pass",
    duringTurn: (args) => actsAtOnce(args, ["status", "list", "pause", "stop"]) || /^--bg\s/.test(args),
    subcommand: { converses: true, words: ["--bg", "status", "pause", "stop", "resume", "list"] },
    run: async (context) => (await import("./actions.ts")).runGoal(context),
  },
  {
    name: "outcome",
    args: "<want>",
    summary: "Agree on criteria, build to them, and report with evidence",
    run: async (context) => (await import("./actions.ts")).startGoal(context, "outcome", context.args),
  },
];
