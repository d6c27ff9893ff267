import { join } from "node:path";
import { Denied } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { oneLine } from "../../platform/text.ts";
import { toProblem } from "../../protocol/problem.ts";
import { standIns } from "../verify/stand-ins.ts";
import { briefing, shortfall } from "./brief.ts";
import type { Contract } from "./criteria.ts";
import { current } from "./current.ts";
import { writeFile } from "./files.ts";
import { Allowance, Halt } from "./halt.ts";
import { permit, permitChecks, regressions, runChecks, runCriteria } from "./judge.ts";
import type { Lead } from "./lead.ts";
import { agreeOnCriteria } from "./opening.ts";
import { type Goal, goalFolder, goals, passes, score } from "./record.ts";
import { resumeHint, verdictOf, writeReport } from "./report.ts";
import { type Doubt, undoTampering } from "./tampering.ts";

const PLEA = /^[\s>*_#`-]*(BLOCKED|CRITERIA PROBLEM)[*_]*:[*_]*[ \t]*(.*)/m;

/** One sitting of work on a goal: from its start or a resume, until it is done or halts. */
export class Pursuit {
  /** The user has told it to stop for good. */
  stopped = false;
  private readonly allowance: Allowance;
  /** For the model's next prompt. */
  private news: string[] = [];
  private briefed = false;

  constructor(
    private readonly lead: Lead,
    private readonly goal: Goal,
  ) {
    this.allowance = new Allowance(lead.agent, goal.kind);
  }

  async run(): Promise<void> {
    const { lead, goal, allowance } = this;
    const state = lead.agent.runtime.use(current);
    Object.assign(state, { brief: () => briefing(goal), checkLimits: () => allowance.check() });
    goals.save(Object.assign(goal, { state: "running", reason: undefined }));
    const halt = await this.pursue().then(
      () => undefined,
      (error: unknown) => ({ error }),
    );
    Object.assign(state, { brief: undefined, checkLimits: undefined });
    if (halt) return this.end(halt.error);
    goal.state = "done";
    goals.save(goal);
    lead.conclude(await writeReport(lead.agent, goal), verdictOf(goal));
  }

  private async pursue(): Promise<void> {
    const { lead, goal, allowance } = this;
    if (!goal.contract) await agreeOnCriteria(lead, goal);
    else {
      if (!goal.contract.approved) {
        await permit(lead, goal.contract);
        await permitChecks(lead, goal.projectChecks);
      }
      // Nothing of the model's has run since the last sitting ended.
      this.keep((await this.guard()).doubts.filter(({ contested }) => !contested));
      if (await this.isMet()) return;
    }
    allowance.note(goal.latest, regressions(goal.projectBefore, goal.projectAfter));
    for (;;) {
      allowance.begin();
      const turn = await this.iterate();
      const met = await this.isMet();
      this.recordProgress(turn?.text ?? "");
      if (met) return;
      if (turn?.finished) throw new Halt("paused", "A call was refused.");
      const [, plea, text = ""] = PLEA.exec(turn?.text ?? "") ?? [];
      if (plea) await this.hear(plea, oneLine(text, 500));
      allowance.note(goal.latest, regressions(goal.projectBefore, goal.projectAfter));
    }
  }

  /** A turn that a limit cuts short still has its work judged. */
  private async iterate(): Promise<Turn | undefined> {
    const { lead, goal } = this;
    const id = crypto.randomUUID();
    goal.iteration++;
    goal.firstPrompt ??= id;
    goal.guardedFrom ??= id;
    goals.save(goal);
    this.showFooter();
    const opening = this.briefed ? "The aim is not met yet. Carry on." : briefing(goal);
    const prompt = [opening, ...this.news.splice(0), shortfall(goal)].join("\n\n");
    this.briefed = true;
    return lead.work(prompt, `Iteration ${goal.iteration}`, { id }).catch((error) => {
      if (!this.allowance.reached || lead.signal.aborted) throw error;
      return undefined;
    });
  }

  private async isMet(): Promise<boolean> {
    const { lead, goal } = this;
    await this.askAbout((await this.guard()).doubts);
    goal.projectAfter = undefined;
    goal.latest = await runCriteria(lead, goal.contract as Contract);
    this.showFooter();
    if (!goal.latest.every(passes)) return false;
    goal.projectAfter = await runChecks(lead, goal.projectChecks);
    if (regressions(goal.projectBefore, goal.projectAfter).length > 0) return false;
    // The checks ran the model's code, and so may whatever it left running.
    const late = await this.guard();
    await this.askAbout(late.doubts);
    const commands = [...goal.latest, ...goal.projectChecks].map(({ command }) => command);
    const stubs = await standIns(lead.agent, commands);
    this.warn(stubs.map((text) => `The checks do not count, as ${text}.`));
    return late.undone.length + stubs.length === 0;
  }

  private async guard(): ReturnType<typeof undoTampering> {
    const found = await undoTampering(this.lead.agent, this.goal);
    this.warn(found.undone);
    return found;
  }

  private warn(texts: string[]): void {
    for (const text of texts) this.lead.tell(text, "warning");
    this.news.push(...texts);
  }

  /** A process that the model left running can change a test just as the user can. Only the user knows which. */
  private async askAbout(doubts: Doubt[]): Promise<void> {
    if (doubts.length === 0) return;
    const text = doubts.map((doubt) => doubt.text).join("; ");
    const title = "Tests have changed, and Chanto cannot tell by whom. Are these changes yours?";
    const question = { kind: "confirm", title, view: { kind: "text", text }, unattended: false } as const;
    if (this.lead.attended && (await this.lead.context.ask(question))) return this.keep(doubts);
    const advice = "Resume to keep the change, or restore the file first.";
    throw new Halt("blocked", `Tests have changed, and Chanto cannot tell by whom (${text}). ${advice}`);
  }

  private keep(doubts: Doubt[]): void {
    if (doubts.length > 0) this.goal.kept = [...(this.goal.kept ?? []), ...doubts.map(({ text }) => text)];
  }

  /** The user gets the floor. What they do to the tests before the next iteration is their own affair. */
  private async handOver(): Promise<void> {
    this.keep((await this.guard()).doubts);
    this.goal.guardedFrom = undefined;
  }

  private async hear(plea: string, text: string): Promise<void> {
    const { lead, goal } = this;
    const halt = new Halt("blocked", `${plea}: ${text}`);
    if (!lead.attended) throw halt;
    await this.handOver();
    const options = [
      ...(plea === "BLOCKED" ? [] : [{ value: "revise", label: "Unlock the criteria and revise them" }]),
      { value: "go", label: "Carry on as agreed" },
      { value: "halt", label: "Leave it for now" },
    ];
    const title = `The model ${plea === "BLOCKED" ? "is blocked" : "disputes a criterion"}. Choose, or answer it.`;
    const view = { kind: "text", text } as const;
    const answer = await lead.context.ask({ kind: "select", title, view, options, freeText: true });
    const [choice] = answer?.values ?? [];
    if (!answer || choice === "halt") throw halt;
    this.allowance.renew();
    if (choice !== "revise") return void this.news.push(`The user says: ${answer.text ?? "carry on as agreed."}`);
    await agreeOnCriteria(lead, goal, text);
    this.briefed = false;
  }

  private recordProgress(said: string): void {
    const { lead, goal } = this;
    const failing = goal.contract?.criteria.filter((_, index) => goal.latest[index]?.status !== "passed") ?? [];
    const regressed = regressions(goal.projectBefore, goal.projectAfter).map(({ command }) => command);
    const line = [
      `Iteration ${goal.iteration}: ${score(goal)} criteria pass`,
      failing.length > 0 && `failing: ${failing.map(({ id }) => id).join(", ")}`,
      regressed.length > 0 && `regressed: ${regressed.join(", ")}`,
    ].filter(Boolean);
    lead.tell(line.join(" · "));
    goal.progress.push(`- ${line.join("; ")}. The model said: ${oneLine(said, 300)}`);
    goals.save(goal);
    writeFile(join(goalFolder(goal), "progress.md"), `${goal.progress.join("\n")}\n`);
  }

  private showFooter(): void {
    const { kind, iteration } = this.goal;
    this.lead.footer(`◎ ${kind} ${score(this.goal)} · iteration ${iteration}`);
  }

  private async end(error: unknown): Promise<void> {
    const { lead, goal } = this;
    const halt = lead.signal.aborted
      ? new Halt(this.stopped ? "stopped" : "paused", "")
      : error instanceof Halt
        ? error
        : error instanceof Denied
          ? new Halt("blocked", `A check may not run. ${error.message}`)
          : this.allowance.reached;
    await this.handOver();
    goal.state = halt?.state ?? "failed";
    goal.reason = toProblem(halt ?? error).message || undefined;
    goals.save(goal);
    const report = await writeReport(lead.agent, goal);
    if (halt && !lead.signal.aborted) return lead.conclude(report, verdictOf(goal));
    lead.tell(
      `The ${goal.kind} ${goal.id} ${goal.state === "failed" ? "has" : "is"} ${goal.state}. ${resumeHint(lead.agent, goal)}`.trim(),
    );
    throw error;
  }
}
