import { Turn } from "../agent/turn.ts";
import { textOf } from "../protocol/content.ts";
import { toProblem } from "../protocol/problem.ts";
import type { Submission, TurnResult } from "../protocol/turn.ts";
import { commandText, parseCommand, runsAtOnce } from "./dispatch.ts";
import type { Session } from "./session.ts";
import { perform, type Work } from "./work.ts";

interface Waiting extends Work {
  resolve(result: TurnResult): void;
}

/** Takes every input of a session, and runs one turn at a time. */
export class Inbox {
  /** The turn that has the floor. */
  turn?: Turn;
  private waiting: Waiting[] = [];
  private draining?: Promise<void>;
  /** Inputs pass through here one by one, so that looking up a command cannot reorder them. */
  private admissions: Promise<unknown> = Promise.resolve();
  /** Inputs that have not got through yet, as while the session starts. */
  private readonly admitting = new Set<Waiting>();
  private readonly asides = new Set<Turn>();

  constructor(private readonly session: Session) {}

  get queued(): Submission[] {
    return this.waiting.map(({ submission }) => submission);
  }

  submit(submission: Submission, ready: Promise<unknown>): Promise<TurnResult> {
    const { promise, resolve } = Promise.withResolvers<TurnResult>();
    const text = commandText(submission);
    const input = { submission, resolve };
    this.admitting.add(input);
    this.admissions = this.admissions
      .then(() => ready)
      .then(() => (text === undefined ? undefined : parseCommand(this.session, text)))
      .then(
        (invocation) => {
          if (this.admitting.delete(input)) resolve(this.run({ submission, invocation }));
        },
        (error: unknown) => {
          if (!this.admitting.delete(input)) return;
          this.session.runtime.notify("error", toProblem(error));
          this.session.runtime.emit({ type: "draft", text: textOf(submission.content) });
          resolve(new Turn(this.session.agent).result("failed", toProblem(error)));
        },
      );
    return promise;
  }

  run(work: Work): Promise<TurnResult> {
    if (this.draining && work.invocation && runsAtOnce(work.invocation)) return this.runAside(work);
    const { promise, resolve } = Promise.withResolvers<TurnResult>();
    if (work.submission.delivery === "now") {
      this.waiting.unshift({ ...work, resolve });
      this.turn?.interrupt();
    } else {
      this.waiting.push({ ...work, resolve });
    }
    if (this.draining) this.announceQueue();
    this.draining ??= Promise.resolve().then(() => this.drain());
    return promise;
  }

  /** Empties the queue, and returns what the user had typed. */
  withdraw(): Submission[] {
    const taken = this.waiting.splice(0);
    // A closing session has nobody to hand a prompt back to, so that one goes on to be saved.
    if (!this.session.runtime.closing.signal.aborted) {
      taken.push(...this.admitting);
      this.admitting.clear();
    }
    for (const { resolve } of taken) resolve(new Turn(this.session.agent).result("withdrawn"));
    if (taken.length > 0) this.announceQueue();
    return taken.map(({ submission }) => submission).filter(({ automatic }) => !automatic);
  }

  interrupt(): Submission[] {
    for (const turn of [this.turn, ...this.asides]) turn?.interrupt();
    return this.withdraw();
  }

  /** Resolves once no turn is running or waiting. */
  async idle(): Promise<void> {
    await this.admissions;
    await this.draining;
  }

  private async drain(): Promise<void> {
    const { session } = this;
    const { runtime } = session;
    runtime.setStatus({ busy: true });
    for (let next = this.waiting.shift(); next; next = this.waiting.shift()) {
      this.announceQueue();
      const served = [next];
      const turn = new Turn(session.agent, () => this.takeForNextStep(served));
      this.turn = turn;
      runtime.emit({ type: "turn-start" });
      // A prompt that arrives as the session closes is still saved.
      if (runtime.closing.signal.aborted) turn.interrupt();
      const result = await perform(session, turn, next, false);
      this.turn = undefined;
      session.bookTime(result);
      session.showConversation();
      runtime.emit({ type: "turn-end", result });
      for (const { resolve } of served) resolve(result);
    }
    this.draining = undefined;
    runtime.setStatus({ busy: false });
  }

  private takeForNextStep(served: Waiting[]): Submission[] {
    const joins = ({ invocation, submission }: Waiting): boolean =>
      !invocation && (submission.delivery ?? "step") === "step";
    const taken = this.waiting.filter(joins);
    if (taken.length === 0) return [];
    this.waiting = this.waiting.filter((one) => !joins(one));
    served.push(...taken);
    this.announceQueue();
    return taken.map(({ submission }) => submission);
  }

  /** Runs a command beside the turn. It has no turn events, so a failure is a notice. */
  private async runAside(work: Work): Promise<TurnResult> {
    const turn = new Turn(this.session.agent);
    this.asides.add(turn);
    const result = await perform(this.session, turn, work, true);
    this.asides.delete(turn);
    if (result.problem) this.session.runtime.notify("error", result.problem);
    return result;
  }

  private announceQueue(): void {
    this.session.runtime.emit({ type: "queue", queued: this.queued });
  }
}
