import { MAX_TEAM_SIZE } from "../../config/team-size.ts";
import { projectGit } from "../../platform/git.ts";
import { withTilde } from "../../platform/paths.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure, UsageFailure } from "../../protocol/problem.ts";
import { notVerified } from "../../protocol/verdict.ts";
import type { CommandContext } from "../../session/command.ts";
import { applyCommits, snapshotCommit } from "../../workspace/commits.ts";
import { branchTip, headCommit } from "../../workspace/worktrees.ts";
import { Lead } from "../goal/lead.ts";
import { typedAs } from "../goal/report.ts";
import { aimIn, orderIn } from "../goal/words.ts";
import { removeRun, withEndedRun } from "../runs/control.ts";
import { saveRun } from "../runs/record.ts";
import { guardSpend } from "../spend/guard.ts";
import { checkBudget, meterLead, teamBudget } from "./budget.ts";
import { Leadership } from "./leadership.ts";
import { runsOf, stopMembers } from "./members.ts";
import { agreeOnPlan } from "./plan.ts";
import { type Team, teams } from "./record.ts";
import { standing, teamTable, verdictOf } from "./report.ts";

const SIZE = /^--agents[ =]+(\S+)\s*|\s+--agents[ =]+(\S+)$/;

export async function runTeam(context: CommandContext): Promise<void> {
  const { session, args, show } = context;
  const { root } = session.runtime.config;
  const order = orderIn(args || "status", ["status", "show", "list", "stop", "resume", "apply"]);
  if (!order) return startTeam(context);

  const { verb, id } = order;
  const looks = verb === "status" || verb === "show";
  if (verb === "list" || (looks && !id)) {
    const all = teams.list(root);
    if (all.length === 0) return show("This project has no team. Start one with: team <task>");
    if (verb === "list") return show(teamTable(all));
  }
  const team = teams.find(root, id, verb === "stop" ? ({ state }) => state === "working" : undefined);
  if (looks) return show({ kind: "markdown", text: standing(team) });
  if (verb === "stop") return stopTeam(context, team);
  if (team.root !== root)
    throw new Failure(`The team ${team.id} belongs to ${withTilde(team.root)}.`, { fix: "Go to that folder first." });
  if (verb === "apply") return applyTeam(context, team);
  using lead = await Lead.take(context, "team");
  await leadTeam(lead, team.id);
}

async function startTeam(context: CommandContext): Promise<void> {
  const { session, args, turn } = context;
  const { root, settings, launch } = session.runtime.config;
  if (/^--bg\b/.test(args))
    throw new UsageFailure("A team takes no --bg.", {
      fix: "Its members work in the background, and ctrl+c detaches.",
    });
  const [, before, after] = SIZE.exec(args) ?? [];
  const size = Number(before ?? after ?? settings.team.agents);
  if (!Number.isInteger(size) || size < 1 || size > MAX_TEAM_SIZE)
    throw new UsageFailure(`--agents takes a number from 1 to ${MAX_TEAM_SIZE}.`);
  const wanted = aimIn(args.replace(SIZE, ""), "/team add OAuth login and a settings page");
  await headCommit(root).catch(() => {
    throw new Failure("A team needs a git repository with at least one commit.", { fix: "Commit once, or use /goal." });
  });
  using lead = await Lead.take(context, "team");
  const task = lead.agent.redact(wanted);
  const { count: agents, model: cheaper } = await guardSpend(turn, { what: `A team of ${size}`, count: size });

  lead.footer("◎ team · planning");
  const budgetUsd = teamBudget(settings);
  using meter = meterLead(lead, (usd) => checkBudget(budgetUsd, usd));
  const plan = await agreeOnPlan(lead, task, agents);
  if (!plan) return lead.conclude("Nothing was started.", notVerified("the plan was not approved"));
  const planUsd = meter.usd();
  checkBudget(budgetUsd, planUsd);
  const { spend: _, ...flags }: JsonObject = context.fromShell ? launch.overrides : {};
  const place = teams.place(root);
  const branch = `chanto/team/${place.id}`;
  const base = await snapshotCommit(root, "Uncommitted changes that the team started from", launch.trust);
  await projectGit(root, ["branch", "--no-track", "--", branch, base]);
  teams.save({
    ...place,
    ...{ task, state: "working", agents, budgetUsd, planUsd, leadUsd: planUsd, base, branch },
    ...{ model: session.runtime.status.model?.spec, overrides: { ...flags, ...(cheaper && { model: cheaper }) } },
    members: plan.map((subTask) => ({ ...subTask, state: "open", runs: [] })),
  });
  await leadTeam(lead, place.id);
}

async function leadTeam(lead: Lead, id: string): Promise<void> {
  let stopping = false;
  using _ = await teams.hold(id, () => {
    stopping = true;
    lead.context.turn.interrupt();
  });
  try {
    await new Leadership(lead, teams.find(lead.agent.runtime.config.root, id)).run();
  } catch (error) {
    const resume = typedAs(lead.agent, `team resume ${id}`);
    if (!stopping && !lead.context.turn.verdict)
      lead.tell(`Detached from the team ${id}. Its members work on. To review and merge: ${resume}`);
    throw error;
  }
}

async function stopTeam({ agent, show }: CommandContext, seen: Team): Promise<void> {
  await teams.order(seen, "stop");
  using _ = await teams.hold(seen.id);
  const team = teams.find(seen.root, seen.id);
  if (team.state !== "working") throw new Failure(`The team ${team.id} is not working: it is ${team.state}.`);
  teams.save({ ...team, state: "stopped" });
  await stopMembers(team);
  show(`Stopped the team ${team.id}. Its work is kept. To carry on: ${typedAs(agent, `team resume ${team.id}`)}`);
}

const APPLIED = {
  commits: "The team's commits are on your branch.",
  patch: "The team's work is in your files, uncommitted, beside your own changes.",
  nothing: "Your checkout has all of the team's work already.",
};

async function applyTeam({ agent, show }: CommandContext, { id, root }: Team): Promise<void> {
  using _ = await teams.hold(id);
  const team = teams.find(root, id);
  if (team.state === "working")
    throw new Failure(`The team ${id} has not finished.`, { fix: `First: ${typedAs(agent, `team resume ${id}`)}` });
  const tip = await branchTip(team);
  if (tip === team.base) throw new Failure(`The team ${id} has merged nothing.`);
  const how = await applyCommits(root, team.applied ?? team.base, tip, agent.runtime.config.launch.trust);
  teams.save({ ...team, applied: tip });
  show(APPLIED[how]);
  if (team.state !== "done") agent.runtime.notify("warning", verdictOf(team).line);

  // Worktrees of merged work are of no more use. The branch of a try that was not merged stays.
  for (const member of team.members.filter(({ state }) => state === "merged"))
    for (const { id: runId } of runsOf(member)) {
      if (runId === member.runs.at(-1)) await withEndedRun(runId, (run) => saveRun({ ...run, applied: run.tip }));
      await removeRun(runId);
    }
}
