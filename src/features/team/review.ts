import * as z from "zod";
import { oneLine } from "../../platform/text.ts";
import type { Lead } from "../goal/lead.ts";
import { codeBlock } from "../goal/markdown.ts";
import { gatherWork } from "../runs/control.ts";
import type { Run } from "../runs/record.ts";
import { findWeakened } from "../test-guard/weakened.ts";
import { changesBetween, patchFor } from "./branch.ts";
import { covers } from "./plan.ts";
import type { Member, Team } from "./record.ts";

const opinion = z.object({ approve: z.boolean(), reason: z.string().default("") });

export type Review = z.output<typeof opinion> & { diff: string };

/** The lead's opinion of a run. Work that is empty or weakens a test is refused without asking. */
export async function review(lead: Lead, team: Team, member: Member, run: Run): Promise<Review> {
  const { agent } = lead;
  const [from, to] = [run.worktree.base, await gatherWork(run)];
  const changes = await changesBetween(team.root, from, to);
  const diff = await patchFor(agent, from, to, changes);
  const weakened = agent.settings.guardrails.protect_tests ? findWeakened(changes, team.task) : [];
  if (weakened.length > 0) {
    const reason = agent.redact(`It weakens tests: ${weakened.map(({ text }) => text).join("; ")}`);
    return { approve: false, reason: oneLine(reason, 1000), diff };
  }
  // After others' work is merged, a redo may rightly find nothing left to do.
  if (changes.length === 0 && !member.redo) return { approve: false, reason: "It changed no file.", diff };

  const strays = changes.map(({ path }) => path).filter((path) => !member.files.some((owned) => covers(owned, path)));
  const prompt = [
    `Review one member's work on the team's task: ${team.task}`,
    `Its sub-task, "${member.title}": ${member.task}`,
    `Its files are in ${run.worktree.branch}, and not in this checkout. What it changed:\n${codeBlock(diff)}`,
    strays.length > 0 && `It changed files that it does not own: ${strays.join(", ")}`,
    run.checks && `The checks, run without the others' work: ${run.checks}`,
    `What it says, which is no evidence: ${oneLine(run.report ?? "", 2000)}`,
    'Approve it if it does the sub-task correctly. Otherwise say what to fix. End with a JSON block: {"approve": true, "reason": "…"}',
  ];
  const shown = `Review: ${oneLine(member.title, 80)}`;
  return { ...(await lead.propose(prompt.filter(Boolean).join("\n\n"), shown, opinion)), diff };
}
