import * as z from "zod";
import { defineTool } from "../agent/tool.ts";
import { isObject } from "../protocol/json.ts";
import { jobLabel } from "./shell/jobs.ts";

export const killShellTool = defineTool({
  name: "KillShell",
  aliases: ["TaskStop"],
  description: "Stop a background command or agent.",
  category: "shell",
  exclusive: true,
  // Claude Code's TaskStop calls it task_id.
  schema: z.preprocess(
    (input) => (isObject(input) ? { shell_id: input.shell_id ?? input.task_id ?? input.bash_id } : input),
    z.object({ shell_id: z.string() }),
  ),
  parameters: { type: "object", properties: { shell_id: { type: "string" } }, required: ["shell_id"] },
  label: ({ shell_id }, agent) => jobLabel(agent, shell_id),
  access: () => [],
  async run({ shell_id }, context) {
    return (await import("./shell/poll.ts")).stopJob(shell_id, context);
  },
});
