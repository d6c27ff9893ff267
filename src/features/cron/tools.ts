import * as z from "zod";
import type { Agent } from "../../agent/agent.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { Failure } from "../../protocol/problem.ts";
import { listsScheduling, sessionOf, staysOpen } from "../loop/interactive.ts";
import type { Timetable } from "./timetable.ts";

/** For `runtime.use`. It stays empty until one of the tools is used. */
export const timetableSlot = (): { timetable?: Timetable } => ({});

async function timetableOf(agent: Agent): Promise<Timetable> {
  if (!staysOpen(agent.runtime)) throw new Failure("Nothing can be scheduled: this run ends with your answer.");
  const { Timetable } = await import("./timetable.ts");
  const session = sessionOf(agent);
  const slot = session.runtime.use(timetableSlot);
  slot.timetable ??= new Timetable(session);
  return slot.timetable;
}

const createTool = defineTool({
  name: "CronCreate",
  description: "Schedule a prompt to yourself, for as long as this session is open.",
  category: "other",
  schema: z.object({
    cron: z.string().describe("5 fields, local time"),
    prompt: z.string().min(1),
    recurring: z.boolean().optional().describe("false: run once"),
  }),
  listed: listsScheduling,
  label: ({ cron, prompt }) => `${cron} · ${prompt}`,
  access: () => [{ kind: "external", claimsReadOnly: false }],
  async preview(task, agent) {
    return { view: { kind: "text", text: `${(await timetableOf(agent)).check(task)}\n\n${task.prompt}` } };
  },
  run: async (task, { agent }) => ({ content: (await timetableOf(agent)).add(task) }),
});

const listTool = defineTool({
  name: "CronList",
  description: "List scheduled prompts.",
  category: "other",
  schema: z.object({}),
  listed: listsScheduling,
  label: () => "",
  access: () => [],
  run: async (_input, { agent }) => ({ content: (await timetableOf(agent)).list() }),
});

const deleteTool = defineTool({
  name: "CronDelete",
  description: "Cancel a scheduled prompt.",
  category: "other",
  schema: z.object({ id: z.string() }),
  listed: listsScheduling,
  label: ({ id }) => id,
  access: () => [],
  run: async ({ id }, { agent }) => ({ content: (await timetableOf(agent)).remove(id) }),
});

export const CRON_TOOLS: readonly Tool[] = [createTool, listTool, deleteTool];
