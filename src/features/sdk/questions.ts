import { askApproval, headingOf, redactDeep } from "../../agent/pipeline.ts";
import { type Call, Denied } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { refusal } from "../permissions/approval.ts";

/** A program answers the model's questions as it answers an approval: with `answers` added to the input. */
export async function askProgram(call: Call, turn: Turn): Promise<void> {
  const { agent } = turn;
  const answeredByHook = call.advice?.decision === "allow" && call.input.answers;
  if (answeredByHook || agent.runtime.status.mode === "dontAsk") return;
  const answer = await askApproval(turn, {
    kind: "permission",
    ...headingOf(agent, call),
    input: redactDeep(agent, { questions: call.input.questions }),
    question: "Answer the model's questions?",
    view: { kind: "text", text: agent.redact(call.label) },
    reason: "only the user can answer",
  });
  if (answer.decision === "deny") throw refusal(turn, answer, new Denied("Nobody is here to answer."));
  await call.revise({ ...call.input, answers: answer.input?.answers });
}
