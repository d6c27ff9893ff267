import type { Client } from "../../../protocol/client.ts";
import type { Submission, TurnResult } from "../../../protocol/turn.ts";
import type { Printer } from "../printer.ts";

interface Waiting {
  submission: Submission & { id: string };
  interrupted?: boolean;
}

/** Runs a program's messages in order, each as a turn of its own with its own result. */
export class Prompts {
  readonly outcomes: Pick<TurnResult, "outcome" | "problem" | "verdict">[] = [];
  /** The first is the one being answered. */
  private readonly waiting = new Set<Waiting>();
  private readonly usedIds = new Set<string>();
  private done: Promise<void> = Promise.resolve();

  constructor(
    private readonly client: Client,
    private readonly printer: Printer,
  ) {}

  /** The ids of those behind the one being answered. */
  get queued(): string[] {
    return [...this.waiting].slice(1).map(({ submission }) => submission.id);
  }

  /** Its turn starts once `ready` resolves and those before it are over. */
  add(submission: Submission, ready: Promise<unknown>): void {
    const id = submission.id && !this.usedIds.has(submission.id) ? submission.id : crypto.randomUUID();
    const next = { submission: { ...submission, id } };
    this.usedIds.add(id);
    this.waiting.add(next);
    this.done = this.done.then(async () => {
      await ready;
      if (!this.waiting.has(next)) return;
      const { outcome, problem, verdict } = await this.printer.answer(next.submission);
      this.outcomes.push({ outcome, problem, verdict });
      this.waiting.delete(next);
    });
  }

  interrupt(): void {
    const [current] = this.waiting;
    if (current) current.interrupted = true;
    void this.client.send("interrupt");
  }

  /** An interrupt may have overtaken the prompt that it was meant for. */
  onTurnStart(): void {
    const [current] = this.waiting;
    if (current?.interrupted) void this.client.send("interrupt");
  }

  withdraw(): string[] {
    const { queued } = this;
    for (const dropped of [...this.waiting].slice(1)) this.waiting.delete(dropped);
    return queued;
  }

  idle(): Promise<void> {
    return this.done;
  }
}
