import { branchTip } from "../../workspace/worktrees.ts";
import type { Lead } from "../goal/lead.ts";
import { codeBlock } from "../goal/markdown.ts";
import { stopRun } from "../runs/control.ts";
import { listRuns, type Run, readRun } from "../runs/record.ts";
import { startRun } from "../runs/start.ts";
import { type Member, type Team, teams } from "./record.ts";

export function runsOf({ runs }: Member): Run[] {
  return runs.flatMap((id) => readRun(id) ?? []);
}

function spentBy(member: Member): number {
  return runsOf(member).reduce((sum, { spend }) => sum + spend.costUsd, 0);
}

export function spentInAll({ members, leadUsd }: Team): number {
  return members.reduce((sum, member) => sum + spentBy(member), leadUsd);
}

function evenShare({ members, budgetUsd, planUsd }: Team): number {
  return (budgetUsd - planUsd) / members.length;
}

/** What is neither spent nor promised to others, up to the even share that a first try gets. */
export function redoBudget(team: Team, member: Member): number {
  const { members, budgetUsd, leadUsd } = team;
  const share = evenShare(team);
  const held = (one: Member): number => Math.max(spentBy(one), one !== member && one.state === "open" ? share : 0);
  return Math.min(share, budgetUsd - members.reduce((sum, one) => sum + held(one), leadUsd));
}

/** Starts the member's first try or its redo, unless that has been done. */
export async function enlist(lead: Lead, team: Team, member: Member): Promise<void> {
  if (member.runs.length > (member.redo ? 1 : 0)) return;
  const label = `team ${team.id} #${team.members.indexOf(member) + 1}${member.redo ? " redo" : ""}`;
  const budget = member.redo ? redoBudget(team, member) : evenShare(team);
  const background = { max_cost_usd: budget, max_parallel: team.agents };
  // A crash may have come between starting a run and noting it.
  const run =
    listRuns().find((one) => one.label === label) ??
    (await startRun(lead.agent.runtime.config, {
      label,
      task: assignment(team, member),
      base: member.redo ? await branchTip(team) : team.base,
      model: team.model,
      overrides: { ...team.overrides, background },
      attends: lead.attended ? undefined : [],
    }));
  member.runs.push(run.id);
  teams.save(team);
}

/** The team's own task stays out of it: what that allows to be done to tests is for the lead to weigh. */
function assignment({ members }: Team, member: Member): string {
  const { title, task, files, redo } = member;
  const others = members.filter((one) => one !== member).map((one) => `- ${one.title}: ${one.files.join(", ")}`);
  return [
    `${title}\n\n${task}`,
    `You are one of a team. You own these files: ${files.join(", ")}`,
    others.length > 0 && `Leave the others' files alone:\n${others.join("\n")}`,
    redo &&
      `A first try was sent back: ${redo.reason}\nYou start afresh, from all that the team has merged so far. That try was:\n${codeBlock(redo.diff)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export async function stopMembers({ members }: Team): Promise<void> {
  await Promise.all(members.flatMap(runsOf).map(({ id }) => stopRun(id)));
}
