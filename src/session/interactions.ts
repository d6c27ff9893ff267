import type { EventBody } from "../protocol/event.ts";
import type { Answer, Interaction, Question } from "../protocol/interaction.ts";

/** The questions that are waiting for the user. */
export class Interactions {
  private readonly pending = new Map<string, { interaction: Interaction; resolve(answer: Answer): void }>();
  private waitingSince = 0;
  private waitedBefore = 0;

  constructor(private readonly emit: (event: EventBody) => void) {}

  get open(): Interaction[] {
    return [...this.pending.values()].map(({ interaction }) => interaction);
  }

  get waitedMs(): number {
    return this.waitedBefore + (this.pending.size > 0 ? performance.now() - this.waitingSince : 0);
  }

  async ask(question: Question, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    const interaction = { ...question, id: crypto.randomUUID() };
    const { promise, resolve, reject } = Promise.withResolvers<Answer>();
    const abandon = (): void => reject(signal.reason);
    if (this.pending.size === 0) this.waitingSince = performance.now();
    this.pending.set(interaction.id, { interaction, resolve });
    signal.addEventListener("abort", abandon);
    try {
      this.emit({ type: "interaction", interaction });
      return await promise;
    } finally {
      signal.removeEventListener("abort", abandon);
      if (this.pending.size === 1) this.waitedBefore = this.waitedMs;
      this.pending.delete(interaction.id);
      this.emit({ type: "interaction-end", id: interaction.id });
    }
  }

  /** A late answer, to a question that was withdrawn or that another client has answered, is ignored. */
  answer(id: string, answer: Answer): void {
    this.pending.get(id)?.resolve(answer);
  }
}
