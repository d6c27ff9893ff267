import { Denied } from "../../agent/policy.ts";
import { problemText } from "../../protocol/problem.ts";
import type { CheckRun } from "../verify/run.ts";
import { type Contract, flawOf, guardedFiles, proposalSchema } from "./criteria.ts";
import CRITERIA_PROMPT from "./criteria-prompt.md" with { type: "text" };
import { Halt } from "./halt.ts";
import { permit, permitChecks, runChecks, runCriteria } from "./judge.ts";
import type { Lead } from "./lead.ts";
import { lock } from "./lock.ts";
import { type Goal, passes } from "./record.ts";
import { contractView, STATUS_WORDS } from "./views.ts";

const REPAIR_ROUNDS = 2;
const ALL_PASS = "Every criterion passes already, so they cannot show that anything was done.";
const AGAIN = "Send the whole JSON block again.";

interface Trial {
  /** Absent if the commands were not allowed to run. */
  runs?: CheckRun[];
  notes: string[];
  flaws: string[];
}

/** Has criteria proposed, tried, repaired and approved, and locks them. `objection` reopens those in force. */
export async function agreeOnCriteria(lead: Lead, goal: Goal, objection?: string): Promise<void> {
  const { aim, root } = goal;
  const reopened = objection ? `\n\nThe earlier criteria are unlocked, for this reason: ${objection}` : "";
  let prompt = `${CRITERIA_PROMPT}\nThe aim:\n${aim}${reopened}`;
  let shown = "Asking for criteria";
  lead.footer(`◎ ${goal.kind} · choosing criteria`);

  for (let repairs = 0; ; ) {
    const proposal = await lead.propose(prompt, shown, proposalSchema);
    const contract = { ...proposal, guarded: guardedFiles(proposal.criteria, root, aim), approved: lead.attended };
    const { runs, notes, flaws } = await tryOut(lead, contract);
    if (flaws.length > 0 && repairs++ < REPAIR_ROUNDS) {
      lead.tell(flaws.join("\n"), "warning");
      prompt = `The criteria were tried, and need repair:\n${flaws.join("\n")}\n${AGAIN}`;
      shown = "Asking for the criteria to be repaired";
      continue;
    }
    if (!runs || (flaws.length > 0 && !lead.attended))
      throw new Halt("blocked", `There are no usable criteria. ${flaws.join(" ")}`);

    const title = flaws.length > 0 ? "These criteria have flaws. Lock them anyway?" : "Lock these criteria and start?";
    const answer = await lead.agree(
      `${title} Or say what to change.`,
      contractView(contract, notes, goal.projectChecks),
      "Lock and start",
    );
    if (answer === false) throw new Halt("stopped", "The criteria were not approved.");
    if (answer === true) {
      // A user who is there has just agreed to them.
      if (!lead.attended) await permitChecks(lead, goal.projectChecks);
      goal.projectBefore ??= await runChecks(lead, goal.projectChecks);
      Object.assign(goal, { baseline: runs, latest: runs });
      return lock(lead.agent, goal, contract);
    }
    repairs = 0;
    prompt = `The user wants the criteria changed: ${answer}\n${AGAIN}`;
    shown = answer;
  }
}

async function tryOut(lead: Lead, contract: Contract): Promise<Trial> {
  try {
    await permit(lead, contract);
  } catch (error) {
    if (!(error instanceof Denied) || lead.signal.aborted) throw error;
    return { notes: [], flaws: [`A criterion may not run. ${problemText(error.problem)}`] };
  }
  const runs = await runCriteria(lead, contract);
  const tried = contract.criteria.map((criterion, index) => {
    const run = runs[index] as CheckRun;
    const flaw = flawOf(criterion, run, contract.files);
    const note = flaw ? `⚠ ${flaw}` : passes(run) ? "⚠ passes already" : `${STATUS_WORDS[run.status].slice(2)} now`;
    return { note, flaw: flaw && `Criterion ${criterion.id}: ${flaw}.` };
  });
  const flaws = tried.flatMap(({ flaw }) => flaw || []);
  if (runs.every(passes)) flaws.push(ALL_PASS);
  return { runs, flaws, notes: tried.map(({ note }) => note) };
}
