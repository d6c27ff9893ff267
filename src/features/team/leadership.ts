import { oneLine } from "../../platform/text.ts";
import { Conflict } from "../../workspace/commits.ts";
import type { Lead } from "../goal/lead.ts";
import { awaitRun, pickRunOnto, resumeRun } from "../runs/control.ts";
import { isActive, type Run, readRun } from "../runs/record.ts";
import { checkBranch } from "./branch.ts";
import { checkBudget, meterLead, teamBudget } from "./budget.ts";
import { enlist, redoBudget, runsOf, spentInAll } from "./members.ts";
import { type Member, mergedCount, type Team, teams } from "./record.ts";
import { verdictOf, writeReport } from "./report.ts";
import { type Review, review } from "./review.ts";

const POLL_MS = 250;
const MAX_OBJECTIONS = 3;

/** Takes a planned team to its report. Each step is saved, so it carries on from wherever it was left. */
export class Leadership {
  /** The state that each run was last seen in. */
  private readonly seen = new Map<string, string>();

  constructor(
    private readonly lead: Lead,
    private readonly team: Team,
  ) {}

  async run(): Promise<void> {
    const { lead, team } = this;
    const isStopped = team.state === "stopped";
    teams.save(Object.assign(team, { state: "working", checks: undefined }));
    const timer = setInterval(() => this.showProgress(), POLL_MS);
    using _ = { [Symbol.dispose]: () => clearInterval(timer) };

    for (const member of team.members.filter(({ state }) => state === "open")) {
      lead.signal.throwIfAborted();
      await enlist(lead, team, member);
      const run = runsOf(member).at(-1);
      if (run?.state === "interrupted" || (isStopped && run?.state === "cancelled")) await resumeRun(run.id);
    }
    for (const member of team.members) while (member.state === "open") await this.settle(member);

    this.showProgress();
    team.checks = team.members.some(({ state }) => state === "merged") ? await checkBranch(lead, team) : [];
    const verdict = verdictOf(team);
    teams.save(Object.assign(team, { state: verdict.verified ? "done" : "incomplete" }));
    lead.conclude(await writeReport(lead.agent, team), verdict);
  }

  /** Waits for the member's latest try, and merges it, sends it back or gives it up. */
  private async settle(member: Member): Promise<void> {
    const { lead, team } = this;
    await enlist(lead, team, member);
    const run = await this.ending(member);
    if (!run) return this.close(member, "failed", "Its run has been removed.");
    if (run.state !== "done") return this.close(member, "failed", run.problem ?? `Its run was ${run.state}.`);

    const idle = { teammate_name: member.title, team_name: team.id };
    const objection = await lead.agent.announce("TeammateIdle", idle, { signal: lead.signal });
    if (objection !== undefined) return this.keepWorking(member, run, objection);

    const { approve, reason, diff } = await this.paidReview(member, run);
    if (!approve) return this.sendBack(member, "rejected", reason, diff);
    try {
      await pickRunOnto(run.id, team.branch);
      this.close(member, "merged", reason);
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      this.sendBack(member, "conflict", `It conflicts with merged work in ${error.files.join(", ")}.`, diff);
    }
  }

  /** A budget that has been raised since the start lets the reviews go on. */
  private async paidReview(member: Member, run: Run): Promise<Review> {
    const { lead, team } = this;
    const budgetUsd = spentInAll(team) < team.budgetUsd ? team.budgetUsd : teamBudget(lead.agent.settings);
    using meter = meterLead(lead, (usd) => checkBudget(budgetUsd, spentInAll(team) + usd));
    try {
      return await review(lead, team, member, run);
    } finally {
      teams.save(Object.assign(team, { leadUsd: team.leadUsd + meter.usd() }));
    }
  }

  /** A run whose process dies is resumed once. */
  private async ending(member: Member): Promise<Run | undefined> {
    const { lead } = this;
    const id = member.runs.at(-1) ?? "";
    if (!readRun(id)) return undefined;
    using _ = lead.activity(`Waiting for: ${member.title}`);
    const run = await awaitRun(id, lead.signal);
    return run.state === "interrupted" ? await awaitRun((await resumeRun(id)).id, lead.signal) : run;
  }

  private async keepWorking(member: Member, run: Run, objection: string): Promise<void> {
    member.objections = (member.objections ?? 0) + 1;
    if (member.objections > MAX_OBJECTIONS) return this.close(member, "rejected", `A hook objects: ${objection}`);
    teams.save(this.team);
    this.tell(member, `a hook sent it back. ${objection}`, "warning");
    await resumeRun(run.id, `A hook says that you are not finished: ${objection}`);
  }

  private sendBack(member: Member, state: Member["state"], reason: string, diff: string): void {
    if (member.redo) this.close(member, state, reason);
    else if (redoBudget(this.team, member) <= 0) this.close(member, state, `${reason} The budget leaves no redo.`);
    else {
      member.redo = { reason, diff };
      teams.save(this.team);
      this.tell(member, `one redo. ${reason}`, "warning");
    }
  }

  private close(member: Member, state: Member["state"], note: string): void {
    Object.assign(member, { state, note });
    teams.save(this.team);
    if (state === "merged") this.tell(member, state);
    else this.tell(member, `${state}. ${note}`, "warning");
  }

  private showProgress(): void {
    const { lead, team } = this;
    const open = team.members.filter(({ state }) => state === "open");
    let working = 0;
    for (const member of open) {
      const run = readRun(member.runs.at(-1) ?? "");
      if (!run) continue;
      if (isActive(run)) working++;
      const last = this.seen.get(run.id);
      if (last === run.state) continue;
      this.seen.set(run.id, run.state);
      const attach = lead.context.fromShell ? "chanto attach" : "/runs attach";
      if (run.question) this.tell(member, `needs you (${attach} ${run.id}): ${run.question}`, "warning");
      else if (!last && isActive(run)) this.tell(member, `at work in run ${run.id}`);
    }
    const progress = `◎ team ${mergedCount(team)} merged${working > 0 ? ` · ${working} working` : ""}`;
    if (progress !== lead.agent.runtime.status.progress) lead.footer(progress);
  }

  private tell(member: Member, text: string, level?: "warning"): void {
    this.lead.tell(oneLine(`${this.team.members.indexOf(member) + 1}. ${member.title}: ${text}`, 400), level);
  }
}
