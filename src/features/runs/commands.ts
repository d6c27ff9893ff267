import { UsageFailure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";

/** Loaded on first use, as every subcommand and typed command loads this file. */
const actions = (): Promise<typeof import("./actions.ts")> => import("./actions.ts");

const RUNS_USAGE = "[show|attach|stop|rm <id>] | apply [--pr] <id> | resume <id> [prompt] | detach";

export const commands: Command[] = [
  {
    name: "bg",
    args: "<task>",
    summary: "Start a task as a background run, in a worktree of its own",
    sigil: "&",
    duringTurn: true,
    subcommand: {},
    run: async (context) => (await actions()).startTask(context),
  },
  {
    name: "background",
    args: "[prompt]",
    summary: "Hand this conversation to a background run, and leave",
    duringTurn: true,
    run: async (context) => (await actions()).handOver(context),
  },
  {
    name: "runs",
    args: RUNS_USAGE,
    summary: "List background runs, or act on one",
    // Applying changes the files that a turn works on.
    duringTurn: (args) => !args.includes("apply"),
    subcommand: { words: ["show", "attach", "apply", "--pr", "stop", "resume", "rm"] },
    run: async (context) => (await actions()).manageRuns(context, RUNS_USAGE),
  },
  {
    name: "daemon",
    args: "[start|stop|status]",
    summary: "Say which runs are active; they need no daemon",
    subcommand: { only: true, words: ["start", "stop", "status"] },
    run: async (context) => (await actions()).explainDaemon(context),
  },
  {
    name: "attach",
    args: "<id>",
    summary: "Watch and steer a background run; ctrl+c leaves it running",
    subcommand: { only: true },
    // At a terminal, the command line opens a frontend on the run instead.
    async run(context) {
      const [id, extra] = context.words;
      if (!id || extra) throw new UsageFailure("attach needs one run's id.", { fix: "chanto runs lists them." });
      await (await actions()).attach(context, (await import("./record.ts")).findRun(id));
    },
  },
];
