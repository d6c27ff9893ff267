import type { Client } from "../../protocol/client.ts";
import type { Event } from "../../protocol/event.ts";
import type { Interaction } from "../../protocol/interaction.ts";
import type { View } from "../../protocol/view.ts";
import { BLANK } from "../../view/line.ts";
import { renderView } from "../../view/views.ts";
import type { Keyboard } from "./keyboard.ts";
import { ask, type Dialogue } from "./questions.ts";
import type { Style } from "./style.ts";

const BELL = "\x07";

/** Puts a session's questions to the user, one at a time. */
export class Asker {
  /** The prompt of the line that a question is waiting for. */
  label?: string;
  private readonly waiting: Interaction[] = [];
  private current?: { id: string; withdrawn: AbortController };
  private reply?: (text: string | null) => void;

  /** `draw` prints finished text and brings the prompt up to date. */
  constructor(
    private readonly client: Client,
    private readonly style: Style,
    private readonly keyboard: Keyboard,
    private readonly draw: (finished: string) => void,
  ) {}

  get asking(): boolean {
    return this.current !== undefined;
  }

  apply(event: Event): void {
    if (event.type === "interaction") {
      this.waiting.push(event.interaction);
      if (this.style.settings.screenReader) this.draw(BELL);
      void this.next();
    }
    if (event.type !== "interaction-end") return;
    const index = this.waiting.findIndex(({ id }) => id === event.id);
    if (index >= 0) this.waiting.splice(index, 1);
    if (this.current?.id !== event.id) return;
    this.current.withdrawn.abort();
    this.take(null);
  }

  /** Hands a typed line, or `null` for backing out, to the question that waits for one. False if none does. */
  take(text: string | null): boolean {
    const { reply } = this;
    Object.assign(this, { reply: undefined, label: undefined });
    reply?.(text);
    return reply !== undefined;
  }

  /** A half-typed message is never taken for an answer: the question waits until it is sent or cleared. */
  async next(): Promise<void> {
    const question = this.current || this.keyboard.draft ? undefined : this.waiting.shift();
    if (!question) return;
    const { id } = question;
    const withdrawn = new AbortController();
    this.current = { id, withdrawn };
    this.draw(this.style.text([BLANK]));
    const answer = await ask(question, this.dialogue(withdrawn.signal));
    this.current = undefined;
    await this.client.send("answer", { id, answer });
    this.draw("");
    return this.next();
  }

  private dialogue(withdrawn: AbortSignal): Dialogue {
    const { style, keyboard } = this;
    const toView = (shown: View | string): View => (typeof shown === "string" ? { kind: "text", text: shown } : shown);
    return {
      show: (...views) =>
        this.draw(style.text(views.flatMap((view) => (view ? renderView(toView(view), style.canvas()) : [])))),
      read: async (label, { secret, initial } = {}) => {
        if (withdrawn.aborted) return null;
        if (secret) return keyboard.readSecret(label, withdrawn);
        const { promise, resolve } = Promise.withResolvers<string | null>();
        Object.assign(this, { label, reply: resolve });
        const offered = initial && !keyboard.setDraft(initial) ? initial : "";
        this.draw(offered && style.text(renderView(toView(`Enter alone keeps: ${offered}`), style.canvas())));
        const typed = await promise;
        if (typed === null) keyboard.setDraft("");
        return typed === "" ? offered : typed;
      },
    };
  }
}
