import * as z from "zod";
import type { Agent } from "../../agent/agent.ts";
import { defineTool, isChosen, type Tool } from "../../agent/tool.ts";

const PLANNING =
  "Plan mode is on. Read and search as you need, but change nothing: edits and commands that are not read-only are refused.";

export const exitPlanModeTool: Tool = defineTool({
  name: "ExitPlanMode",
  description: "In plan mode only: ask the user to approve your plan.",
  category: "other",
  schema: z.object({ plan: z.string().min(1) }),
  exclusive: true,
  // This must not follow the mode: a change to the list of tools would void the server's cache.
  listed({ runtime }) {
    const { launch } = runtime.config;
    return isChosen(exitPlanModeTool, launch) ?? !launch.bare;
  },
  label: () => "",
  access: () => [],
  run: async (input, context) => (await import("./plan-approval.ts")).approvePlan(input.plan, context),
});

/** Tells the model when plan mode starts and ends. The other modes change nothing about how it should work. */
export function remindOfMode(agent: Agent): void {
  if (agent.runtime.status.mode === "plan") {
    const offered = agent.prefix().tools.some(({ name }) => name === exitPlanModeTool.name);
    const ending = offered ? "call ExitPlanMode with it, in Markdown" : "give it as your reply";
    agent.remind(`${PLANNING} When you have a plan, ${ending}.`, "mode");
    agent.setState("planned", true);
  } else if (agent.state("planned")) {
    agent.remind("Plan mode is over. You may make changes now.", "mode");
    agent.setState("planned", false);
  }
}
