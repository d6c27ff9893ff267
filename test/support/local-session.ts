import type { Client } from "../../src/protocol/client.ts";
import { toBlocks } from "../../src/protocol/content.ts";
import type { Entry } from "../../src/protocol/entry.ts";
import type { Event } from "../../src/protocol/event.ts";
import type { Answer, Interaction } from "../../src/protocol/interaction.ts";
import type { Submission, TurnResult } from "../../src/protocol/turn.ts";
import type { View } from "../../src/protocol/view.ts";
import { eventually } from "./waiting.ts";

type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

/** A session in the test's own process, with everything that it has said so far. */
export class LocalSession {
  readonly events: Event[] = [];
  /** Given to the coming questions, in order. Once they run out, a question stays open for `question()`. */
  readonly answers: Answer[] = [];

  constructor(readonly client: Client) {
    client.subscribe(0, (event) => {
      this.events.push(event);
      if (event.type !== "interaction" || this.answers.length === 0) return;
      const answer = this.answers.shift() as Answer;
      queueMicrotask(() => client.send("answer", { id: event.interaction.id, answer }));
    });
  }

  /** Submits a prompt or a command, and resolves once it has been dealt with. */
  submit(text: string, more: Partial<Submission> = {}): Promise<TurnResult> {
    return this.client.send("submit", { content: toBlocks(text), ...more });
  }

  all<Type extends Event["type"]>(type: Type): EventOf<Type>[] {
    return this.events.filter((event): event is EventOf<Type> => event.type === type);
  }

  /** Waits for the first such event, past or future. */
  event<Type extends Event["type"]>(
    type: Type,
    matches: (event: EventOf<Type>) => boolean = () => true,
  ): Promise<EventOf<Type>> {
    return eventually(
      () => this.all(type).find(matches),
      () => `a "${type}" event among: ${this.events.map((event) => event.type).join(", ")}`,
    );
  }

  /** Waits for an open question. */
  question(): Promise<Interaction> {
    return eventually(
      async () => (await this.client.snapshot()).interactions[0],
      () => "a question",
    );
  }

  /** Waits for an open question, answers it, and returns it. */
  async answer(answer: Answer): Promise<Interaction> {
    const question = await this.question();
    await this.client.send("answer", { id: question.id, answer });
    return question;
  }

  async entries(): Promise<Entry[]> {
    return (await this.client.snapshot({ entries: true })).entries;
  }

  get views(): View[] {
    return this.all("view").map(({ view }) => view);
  }

  get notices(): string[] {
    return this.all("notice").map(({ message }) => message);
  }

  close(): Promise<void> {
    return this.client.send("close");
  }
}
