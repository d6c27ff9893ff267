import { UsageFailure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";

/** Loaded on first use, as every subcommand and typed command loads this file. */
const actions = (): Promise<typeof import("./actions.ts")> => import("./actions.ts");

const USAGE = "[status | enable | disable | trigger <job> | token <job> [--revoke] | logs [job] | --once [--dry-run]]";

export const commands: Command[] = [
  {
    name: "runner",
    args: USAGE,
    summary: "Start scheduled jobs as background runs",
    subcommand: {
      only: true,
      words: ["status", "enable", "disable", "trigger", "token", "logs", "--once", "--dry-run"],
    },
    run: async (context) => (await actions()).manageRunner(context, USAGE),
  },
  {
    name: "schedule",
    args: "[run <job>]",
    summary: "List the scheduled jobs, or start one now",
    duringTurn: true,
    async run(context) {
      const [verb, name, extra] = context.words;
      if (verb === undefined) return (await actions()).showJobs(context);
      if (verb === "run" && name && !extra) return (await actions()).trigger(context, name);
      throw new UsageFailure("Use /schedule to list the jobs, or /schedule run <job>.", {
        fix: "Jobs are written in .chanto/runner.toml. /loop repeats a prompt in this session.",
      });
    },
  },
];
