import * as z from "zod";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { Failure } from "../../protocol/problem.ts";
import { current } from "./current.ts";
import { listsScheduling, sessionOf } from "./interactive.ts";

export const wakeupTool: Tool = defineTool({
  name: "ScheduleWakeup",
  description: "In a self-paced /loop only: set the next run, or stop the loop.",
  category: "other",
  schema: z.object({
    delay_secs: z.number().optional().describe("60 to 3600"),
    /** Claude Code's name for it. */
    delaySeconds: z.number().optional().meta({ unlisted: true }),
    reason: z.string().optional(),
    stop: z.boolean().optional(),
  }),
  listed: listsScheduling,
  label: ({ reason, stop }) => reason ?? (stop ? "stop" : ""),
  access: () => [],
  async run({ delaySeconds, delay_secs = delaySeconds, stop }, { agent }) {
    const { loop } = sessionOf(agent).runtime.use(current);
    if (!loop) throw new Failure("No loop is running.", { fix: "Use CronCreate to run a prompt later." });
    if (stop) {
      loop.end();
      return { content: "The loop has ended.", display: { summary: "Loop ended", view: { kind: "text", text: "" } } };
    }
    if (delay_secs === undefined) throw new Failure("Give delay_secs, or stop: true.");
    const summary = loop.wakeIn(delay_secs * 1000);
    return { content: `${summary}. End your turn now.`, display: { summary, view: { kind: "text", text: "" } } };
  },
});
