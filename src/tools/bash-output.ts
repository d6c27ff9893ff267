import * as z from "zod";
import { defineTool } from "../agent/tool.ts";
import { jobLabel } from "./shell/jobs.ts";

const MAX_WAIT_SECS = 600;

export const bashOutputTool = defineTool({
  name: "BashOutput",
  description: "Read a background command's new output and state.",
  category: "shell",
  polls: true,
  schema: z.object({
    bash_id: z.string(),
    filter: z.string().optional().describe("Regex: only matching lines"),
    wait_secs: z.number().optional().describe("Wait up to this long (max 600) for output or exit, instead of polling"),
  }),
  label: ({ bash_id }, agent) => jobLabel(agent, bash_id),
  access: () => [],
  async run({ bash_id, filter, wait_secs = 0 }, context) {
    const { pollJob } = await import("./shell/poll.ts");
    return pollJob(bash_id, filter, Math.min(wait_secs, MAX_WAIT_SECS), context);
  },
});
