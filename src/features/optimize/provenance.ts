import type { Turn } from "../../agent/turn.ts";
import { someOf } from "../../platform/text.ts";
import { textOf } from "../../protocol/content.ts";
import type { Logged, ResultMessage } from "../../protocol/entry.ts";
import { claimsIn, unsupported } from "./claims.ts";

const MOST_CHECKED = 500;
const MOST_NAMED = 12;

const SENT_BACK = "Your answer names things that are in no tool output of this turn";

const bounced = new WeakSet<Turn>();

/** Warns of every answer with claims that no tool output holds, and sends back the turn's first. */
export function checkProvenance(results: Logged<ResultMessage>[], turn: Turn): string | undefined {
  // Tools give the project's paths in either form.
  const { cwd, root } = turn.agent.runtime.config;
  const answer = [cwd, root].reduce((text, folder) => text.replaceAll(`${folder}/`, "./"), turn.text);
  const claims = claimsIn(answer).slice(0, MOST_CHECKED);
  if (claims.length === 0) return undefined;
  const missing = unsupported(claims, [...results.map(evidenceIn), ...reportsSince(results, turn)].join("\n"));
  if (missing.length === 0) return undefined;

  const named = someOf(missing.slice(0, MOST_NAMED), missing.length);
  const first = !bounced.has(turn) && turn.steps < turn.maxSteps;
  bounced.add(turn);
  turn.agent.runtime.notify("warning", {
    message: `Not found in this turn's tool output: ${named}.`,
    fix: first ? "The model is asked to check its answer." : "Check before you rely on it.",
  });
  return first
    ? `${SENT_BACK}: ${named}. Check each against the code or the output, then give the whole answer again, corrected where needed.`
    : undefined;
}

/** The output of checks, hooks and background work comes as notes. The note that repeats the claims proves nothing. */
function reportsSince([first]: Logged<ResultMessage>[], { agent }: Turn): string[] {
  return (first ? agent.log.after(first.id) : []).flatMap((entry) =>
    entry.kind === "reminder" && !entry.text.includes(SENT_BACK) ? [entry.text] : [],
  );
}

/** A call that worked also vouches for what it acted on, and for the lines that it changed. */
function evidenceIn({ content, status, label, display }: ResultMessage): string {
  const changes = (display?.changes ?? []).flatMap(({ path, hunks }) => [path, ...hunks.flatMap(({ lines }) => lines)]);
  return [textOf(content), display?.summary, status === "ok" ? label : "", ...changes].join("\n");
}
