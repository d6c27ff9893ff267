import type * as z from "zod";
import type { Agent } from "../../agent/agent.ts";
import { Turn } from "../../agent/turn.ts";
import { oneLine } from "../../platform/text.ts";
import { toBlocks } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Submission, Verdict } from "../../protocol/turn.ts";
import { addSpend } from "../../protocol/usage.ts";
import type { View } from "../../protocol/view.ts";
import type { CommandContext } from "../../session/command.ts";
import { perform } from "../../session/work.ts";
import { current } from "./current.ts";
import { readProposal } from "./proposal.ts";

const RETRIES = 2;

/** Runs a goal's or a team's many turns inside the one that its command has. */
export class Lead implements Disposable {
  readonly signal: AbortSignal;

  /** `typed` is the command, which stands in the transcript for the first prompt. */
  private constructor(
    readonly context: CommandContext,
    private typed?: string,
  ) {
    this.signal = context.turn.signal;
  }

  static async take(context: CommandContext, name: string): Promise<Lead> {
    const { session, args } = context;
    // A subcommand's session starts only when asked to.
    await session.start();
    if (session.runtime.status.mode === "plan")
      throw new Failure(`/${name} makes changes, which plan mode refuses.`, { fix: "Choose another mode first." });
    return new Lead(context, `/${name} ${args}`);
  }

  get agent(): Agent {
    return this.context.session.agent;
  }

  get attended(): boolean {
    return this.agent.runtime.attends("confirm");
  }

  /** A line that stays in the transcript. */
  tell(text: string, level: "info" | "warning" = "info"): void {
    this.agent.runtime.notify(level, text);
  }

  footer(progress: string | null): void {
    this.agent.runtime.setStatus({ progress });
  }

  activity(text: string): Disposable {
    this.agent.emit({ type: "activity", text: oneLine(text, 100) });
    return { [Symbol.dispose]: () => this.agent.emit({ type: "activity", text: null }) };
  }

  /** One turn of the model's. Throws if it fails or is interrupted. */
  async work(text: string, shown: string, more: { id?: string; proposing?: boolean } = {}): Promise<Turn> {
    const { session, turn: outer } = this.context;
    this.signal.throwIfAborted();
    const turn = Object.assign(new Turn(this.agent, outer.takeQueued), { ownChecks: true });
    const interrupt = (): void => turn.interrupt();
    this.signal.addEventListener("abort", interrupt);
    outer.skipWait = () => turn.skipWait?.();
    const state = session.runtime.use(current);
    state.proposing = more.proposing ? turn : undefined;

    const { typed } = this;
    this.typed = undefined;
    const heading = { shown: typed ?? shown, automatic: typed ? undefined : true, mentions: typed ?? "" };
    const submission: Submission = { ...heading, id: more.id, content: toBlocks(text), literal: true };
    const { outcome, problem } = await perform(session, turn, { submission }, false);

    state.proposing = undefined;
    this.signal.removeEventListener("abort", interrupt);
    for (const count of ["steps", "toolCalls", "modelMs"] as const) outer[count] += turn[count];
    outer.spend = addSpend(outer.spend, turn.spend);
    outer.denials.push(...turn.denials);
    this.signal.throwIfAborted();
    if (problem && outcome !== "step-limit") throw new Failure(problem.message, problem);
    return turn;
  }

  /** Has the model look around, changing nothing, and answer with JSON that fits `schema`. */
  async propose<Value>(text: string, shown: string, schema: z.ZodType<Value>): Promise<Value> {
    let turn = await this.work(text, shown, { proposing: true });
    for (let retries = 0; ; retries++) {
      const read = readProposal(turn.text, schema);
      if ("value" in read) return read.value;
      // The user has refused a call, and wants the floor.
      if (turn.finished) this.context.turn.interrupt();
      if (retries === RETRIES)
        throw new Failure(`The model gave no usable answer in ${RETRIES + 1} tries: ${read.fault}`, {
          fix: "Try again, or pick another /model.",
        });
      const again = `That answer cannot be used.\n${read.fault}\nSend the whole JSON block again, corrected.`;
      turn = await this.work(again, "Asking for a corrected answer", { proposing: true });
    }
  }

  /** Shows a proposal. Resolves to whether to go ahead, or to what the user wants changed. With nobody there, it goes. */
  async agree(title: string, view: View, yes: string): Promise<boolean | string> {
    const { show, ask } = this.context;
    show(view);
    if (!this.attended) return true;
    const options = [
      { value: "yes", label: yes },
      { value: "no", label: "Cancel" },
    ];
    const answer = await ask({ kind: "select", title, options, freeText: true });
    return answer?.values.includes("yes") || answer?.text?.trim() || false;
  }

  /** Ends the command with its report. A background run that fell short fails, so that it can be resumed. */
  conclude(report: string, verdict: Verdict): void {
    const { show, turn } = this.context;
    show({ kind: "markdown", text: report });
    Object.assign(turn, { text: report, verdict });
    if (!verdict.verified && this.agent.runtime.config.launch.run) throw new Failure(verdict.line);
  }

  [Symbol.dispose](): void {
    this.footer(null);
  }
}
