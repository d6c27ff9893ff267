import type { Turn } from "../../agent/turn.ts";
import { textOf } from "../../protocol/content.ts";
import type { AssistantMessage, ResultMessage } from "../../protocol/entry.ts";
import { claimsIn, unsupported } from "./claims.ts";

const MOST_CHECKED = 500;
const MOST_NAMED = 12;

const bounced = new WeakSet<Turn>();

/** Warns of every answer with claims that no tool output holds, and sends back the turn's first. */
export function checkProvenance(reply: AssistantMessage, results: ResultMessage[], turn: Turn): string | undefined {
  const claims = claimsIn(textOf(reply.content)).slice(0, MOST_CHECKED);
  const missing = claims.length > 0 ? unsupported(claims, results.map(evidenceIn).join("\n")) : [];
  if (missing.length === 0) return undefined;

  const more = missing.length > MOST_NAMED ? ` and ${missing.length - MOST_NAMED} more` : "";
  const named = missing.slice(0, MOST_NAMED).join(", ") + more;
  const first = !bounced.has(turn) && turn.steps < turn.maxSteps;
  bounced.add(turn);
  turn.agent.runtime.notify("warning", {
    message: `Not found in this turn's tool output: ${named}.`,
    fix: first ? "The model is asked to check its answer." : "Check before you rely on it.",
  });
  return first
    ? `Your answer names things that are in no tool output of this turn: ${named}. Check each against the code or the output, then give the whole answer again, corrected where needed.`
    : undefined;
}

/** A call that worked also vouches for what it acted on, and for the lines that it changed. */
function evidenceIn({ content, status, label, display }: ResultMessage): string {
  const changes = (display?.changes ?? []).flatMap(({ path, hunks }) => [path, ...hunks.flatMap(({ lines }) => lines)]);
  return [textOf(content), display?.summary, status === "ok" ? label : "", ...changes].join("\n");
}
