import { askApproval } from "../../agent/pipeline.ts";
import { Denied } from "../../agent/policy.ts";
import type { ToolContext, ToolOutput } from "../../agent/tool.ts";
import { Failure } from "../../protocol/problem.ts";
import { refusal } from "./approval.ts";
import { enterMode, modeMemory } from "./mode.ts";
import { applyUpdates } from "./updates.ts";

export async function approvePlan(proposed: string, { agent, turn, callId }: ToolContext): Promise<ToolOutput> {
  const { runtime } = agent;
  if (runtime.status.mode !== "plan") throw new Failure("Plan mode is not on.", { fix: "Go ahead with the work." });
  const plan = agent.redact(proposed);
  const view = { kind: "markdown", text: plan } as const;
  const answer = await askApproval(turn, {
    kind: "permission",
    callId,
    name: "ExitPlanMode",
    label: "",
    category: "other",
    input: { plan },
    question: "Go ahead with this plan?",
    view,
    reason: "Nothing has been changed yet.",
    always: { label: "Yes, and accept edits without asking", rules: [], acceptEdits: true },
  });
  if (answer.decision === "deny") {
    const unattended = new Denied("Nobody is here to approve the plan, so plan mode stays on.", {
      fix: "Give the whole plan as your final reply.",
    });
    throw refusal(turn, answer, unattended);
  }
  const before = runtime.use(modeMemory).beforePlan ?? "default";
  enterMode(agent, answer.decision === "always" ? "acceptEdits" : before);
  await applyUpdates(agent, answer.updates);
  const edited = answer.input?.plan;
  const changes = typeof edited === "string" && edited !== plan ? ` They changed it to:\n\n${edited}` : "";
  return { content: `The user approved the plan. Carry it out.${changes}`, display: { summary: "Approved", view } };
}
