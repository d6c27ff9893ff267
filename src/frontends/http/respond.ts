import * as z from "zod";
import type { Client } from "../../protocol/client.ts";
import type { Answer, Interaction } from "../../protocol/interaction.ts";
import { Failure } from "../../protocol/problem.ts";
import { Refusal } from "./route.ts";

const decision = z.strictObject({
  request_id: z.string(),
  decision: z.enum(["allow", "allow_always", "deny"]),
  feedback: z.string().optional().describe("With deny: what to do instead. Without it, the turn ends"),
});
const answer = z.strictObject({
  request_id: z.string(),
  answer: z
    .union([z.string(), z.array(z.string()), z.null()])
    .describe("An option, several, other text, or null to skip"),
});

export const answerForms = [decision, answer] as const;
type Given = z.output<(typeof answerForms)[number]>;

export function notWaiting(id: string): Refusal {
  return new Refusal(404, `Nothing waits for an answer under the id ${id}.`, {
    fix: "It may have been answered, withdrawn or timed out.",
  });
}

export async function waitingFor(client: Client, id: string): Promise<Interaction> {
  const asked = (await client.snapshot()).interactions.find((one) => one.id === id);
  if (!asked) throw notWaiting(id);
  return asked;
}

export async function respond(client: Client, given: Given): Promise<void> {
  const asked = await waitingFor(client, given.request_id);
  await client.send("answer", { id: asked.id, answer: toAnswer(asked, given) });
}

function toAnswer(asked: Interaction, given: Given): Answer {
  if (asked.kind === "permission") {
    if (!("decision" in given)) throw new Failure("That request is for approval, so it takes a decision.");
    return { decision: given.decision === "allow_always" ? "always" : given.decision, feedback: given.feedback };
  }
  if (!("answer" in given)) throw new Failure("That request is a question, so it takes an answer.");
  if (given.answer === null) return asked.kind === "confirm" ? false : null;
  const words = [given.answer].flat();
  if (asked.kind === "input") return words.join("\n");
  if (asked.kind === "confirm") {
    if (!/^(?:yes|no)$/i.test(words.join())) throw new Failure("Answer yes or no.");
    return words.join().toLowerCase() === "yes";
  }
  const chosen = words.map((word) => asked.options.find(({ label, value }) => label === word || value === word));
  const text = words.filter((_, index) => !chosen[index]).join(", ");
  if (text && !asked.freeText) throw new Failure(`"${text}" is not one of the options.`);
  if (words.length > 1 && !asked.multiple) throw new Failure("That question takes one answer.");
  return { values: chosen.flatMap((option) => option?.value ?? []), text: text || undefined };
}
