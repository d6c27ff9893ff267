import * as z from "zod";
import { oneLine, plural } from "../../platform/text.ts";
import type { View } from "../../protocol/view.ts";
import type { Lead } from "../goal/lead.ts";
import { indented } from "../goal/views.ts";
import PLAN_PROMPT from "./plan-prompt.md" with { type: "text" };

const MAX_SUB_TASKS = 8;

const subTask = z.object({
  title: z.string().trim().min(1).max(100),
  task: z.string().trim().min(1).max(20_000),
  files: z.array(z.string().trim().min(1).max(300)).min(1).max(100),
});

export type SubTask = z.output<typeof subTask>;

/** Whether a file, a folder or a glob covers a path. */
export function covers(owned: string, path: string): boolean {
  const [place, inner] = [owned, path].map((one) => one.replace(/^\.\/|\/+$/g, "")) as [string, string];
  return place === "." || place === inner || inner.startsWith(`${place}/`) || new Bun.Glob(place).match(inner);
}

function planSchema(most: number): z.ZodType<{ tasks: SubTask[] }> {
  return z.object({ tasks: z.array(subTask).min(1).max(most) }).superRefine(({ tasks }, context) => {
    for (const owner of tasks)
      for (const other of tasks.filter((one) => one !== owner)) {
        const shared = other.files.find((path) => owner.files.some((owned) => covers(owned, path)));
        if (shared) context.addIssue(`"${owner.title}" and "${other.title}" both own ${shared}.`);
      }
  });
}

/** Resolves to nothing if the user turns the plan down. */
export async function agreeOnPlan(lead: Lead, task: string, agents: number): Promise<SubTask[] | undefined> {
  const most = Math.min(2 * agents, MAX_SUB_TASKS);
  const size = `Plan at most ${most} sub-tasks. ${plural(agents, "agent")} can work at once.`;
  let [prompt, shown] = [`${PLAN_PROMPT}\n${size}\n\nThe task:\n${task}`, "Asking for a plan"];
  for (;;) {
    const { tasks } = await lead.propose(prompt, shown, planSchema(most));
    const answer = await lead.agree("Start the team on this plan? Or say what to change.", planView(tasks), "Start");
    if (typeof answer === "boolean") return answer ? tasks : undefined;
    [prompt, shown] = [`The user wants the plan changed: ${answer}\nSend the whole JSON block again.`, answer];
  }
}

function planView(tasks: SubTask[]): View {
  const parts = tasks.map(
    ({ title, task, files }, index) => `${index + 1}. ${oneLine(title, 100)} (${files.join(", ")})\n${indented(task)}`,
  );
  return { kind: "text", text: parts.join("\n\n") };
}
