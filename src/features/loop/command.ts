import { HOUR_MS } from "../../platform/clock.ts";
import { toBlocks } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { commandText, parseCommand } from "../../session/dispatch.ts";
import { current } from "./current.ts";
import { schedulingDisabled, staysOpen } from "./interactive.ts";
import { wakeupTool } from "./wakeup-tool.ts";

/** For estimating what a self-paced loop costs. */
const ASSUMED_PACE_MS = HOUR_MS / 6;
const STOP_KEYS: Record<string, string> = { tui: "esc", plain: "ctrl+c" };

export const loopCommand: Command = {
  name: "loop",
  args: "[interval] [prompt] | status | stop",
  summary: "Run a prompt now, and again and again",
  duringTurn: (args) => /^(status|stop)$/i.test(args),
  async run({ session, agent, turn, args, show }) {
    const { runtime } = session;
    const { loop } = runtime.use(current);
    const verb = args.toLowerCase();
    if (verb === "status" || verb === "stop") {
      if (!loop) return show("No loop is running.");
      return verb === "stop" ? loop.end("Stopped the loop.") : show(`Looping ${loop.summary}\n${loop.progress}`);
    }
    if (schedulingDisabled()) throw new Failure("Loops are turned off.", { fix: "Unset CLAUDE_CODE_DISABLE_CRON." });
    if (!staysOpen(runtime))
      throw new Failure("A loop needs a session at a terminal.", { fix: "For unattended work, use chanto runner." });

    const [{ Loop }, { parseLoop }] = await Promise.all([import("./loop.ts"), import("./parse.ts")]);
    const plan = parseLoop(args);
    const typed = commandText({ content: toBlocks(plan.prompt) });
    // A mistyped command fails now, not at every run.
    if (typed && (await parseCommand(session, typed))?.command === loopCommand)
      throw new Failure("A loop cannot run /loop.");
    if (!plan.intervalMs && !agent.tools().includes(wakeupTool))
      throw new Failure("This session has no ScheduleWakeup tool to pace a loop.", {
        fix: "Give an interval: /loop 10m …",
      });

    const { guardSpend } = await import("../spend/guard.ts");
    const count = Math.ceil(HOUR_MS / (plan.intervalMs ?? ASSUMED_PACE_MS));
    await guardSpend(turn, { what: "An hour of this loop", count, rounds: true });

    const fresh = new Loop(session, plan);
    fresh.start();
    show(`Looping ${fresh.summary}`);
    const key = STOP_KEYS[runtime.config.launch.frontend];
    show({ kind: "text", text: `${key ? `${key} or ` : ""}/loop stop ends it`, tone: "dim" });
  },
};
