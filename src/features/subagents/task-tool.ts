import * as z from "zod";
import type { Agent } from "../../agent/agent.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { agentDefinitions } from "../../extensions/agents/definitions.ts";
import { oneLine } from "../../platform/text.ts";
import { EFFORTS } from "../../protocol/model.ts";

const DESCRIPTION_COLUMNS = 300;

const schema = z.object({
  description: z.string().describe("3-5 words"),
  prompt: z.string().min(1),
  subagent_type: z.string().optional(),
  run_in_background: z.boolean().optional(),
  isolation: z.literal("worktree").optional().describe("Work in a new git checkout of HEAD"),
  resume: z.string().optional().describe("An earlier agent's id, to continue it"),
  model: z.string().optional().meta({ unlisted: true }),
  effort: z.enum(EFFORTS).optional().meta({ unlisted: true }),
});

export type TaskInput = z.output<typeof schema>;

export const typeName = (given: string): string => (given === "explore" ? "Explore" : given);

export const taskTool: Tool = defineTool({
  name: "Task",
  aliases: ["Agent"],
  description:
    "Hand a self-contained job to a subagent and get its report. It sees only your prompt. Several calls in one " +
    "reply run in parallel. Types: general-purpose (default), Explore (read-only search), oracle (read-only review).",
  category: "other",
  schema,
  label: ({ description }) => description,
  subject: ({ subagent_type = "general-purpose" }) => typeName(subagent_type),
  // Each of the subagent's own calls is judged as it comes.
  access: () => [],
  run: async (input, context) => (await import("./task.ts")).runTask(input, context),
});

/** The user's own types differ by project, so they stay out of the tool's description. */
export function remindOfTypes(agent: Agent): void {
  if (!agent.tools().includes(taskTool)) return;
  const types = agentDefinitions(agent.runtime.config).map(
    ({ name, description }) => `- ${name}: ${oneLine(description, DESCRIPTION_COLUMNS)}`,
  );
  if (types.length > 0) agent.remind(`More subagent types for Task:\n${types.join("\n")}`, "subagent-types");
  if (agent.choice.effort === "ultra" && !agent.parent) {
    agent.remind(
      "Split large work among parallel subagents without being asked, and have the oracle review the result.",
      "delegate",
    );
  } else if (agent.context.reminded("delegate")) {
    agent.remind("Use subagents only where they clearly help.", "delegate");
  }
}
