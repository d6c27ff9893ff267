import * as z from "zod";
import { toProblem } from "../../protocol/problem.ts";

/** Parts a reply into what is for the user and its last JSON block. Strings hold no line breaks, so none ends it. */
export function splitProposal(text: string): { prose?: string; json?: string } {
  const fenced = [...text.matchAll(/^ *```(?:json)?\s*^( *\{[\s\S]*?)^ *```/gim)].at(-1);
  const block = fenced ?? /(\{\s*"[\s\S]*\})/.exec(text);
  return block ? { json: block[1], prose: text.replace(block[0], "").trim() } : {};
}

/** The proposal in a reply, or what the model must be told. */
export function readProposal<Value>(text: string, schema: z.ZodType<Value>): { value: Value } | { fault: string } {
  const { json } = splitProposal(text);
  if (!json) return { fault: "The reply has no JSON block." };
  try {
    const parsed = schema.safeParse(JSON.parse(json));
    return parsed.success ? { value: parsed.data } : { fault: z.prettifyError(parsed.error) };
  } catch (error) {
    return { fault: toProblem(error).message };
  }
}
