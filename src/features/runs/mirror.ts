import type { Runtime } from "../../agent/runtime.ts";
import type { Client } from "../../protocol/client.ts";
import { textOf } from "../../protocol/content.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import type { Interaction, Question } from "../../protocol/interaction.ts";
import type { View } from "../../protocol/view.ts";
import { connectTo } from "./connect.ts";
import { awaitRun } from "./control.ts";
import { summary } from "./describe.ts";

export const mirror = (runtime: Runtime): Mirror => new Mirror(runtime);

/** Shows a run's progress in another session, and asks its questions there. One run at a time. */
export class Mirror {
  private current?: { id: string; leaving: AbortController };

  constructor(private readonly runtime: Runtime) {}

  /** Resolves when the run has ended or is no longer followed. */
  async follow(id: string): Promise<void> {
    this.leave();
    const leaving = new AbortController();
    this.current = { id, leaving };
    const client = await connectTo(id);
    try {
      if (client) await this.relay(id, client, leaving.signal);
      this.show({ kind: "text", text: summary(await awaitRun(id, leaving.signal)) });
    } catch (error) {
      if (!leaving.signal.aborted) throw error;
    } finally {
      leaving.abort();
      await client?.send("close");
      if (this.current?.leaving === leaving) this.current = undefined;
    }
  }

  /** Gives the id of the run that was followed. */
  leave(): string | undefined {
    const { id, leaving } = this.current ?? {};
    leaving?.abort();
    this.current = undefined;
    return id;
  }

  [Symbol.dispose](): void {
    this.leave();
  }

  private async relay(id: string, client: Client, leaving: AbortSignal): Promise<void> {
    const open = new Map<string, AbortController>();
    const ask = (interaction: Interaction): void => {
      const question = fromRun(id, interaction);
      if (!this.runtime.attends(question.kind)) {
        this.show({
          kind: "text",
          text: `Run ${id} waits for an answer. Give it at a terminal: chanto attach ${id}`,
        });
        return;
      }
      const over = new AbortController();
      open.set(interaction.id, over);
      this.runtime
        .ask(question, AbortSignal.any([over.signal, leaving]))
        .then((answer) => client.send("answer", { id: interaction.id, answer }))
        // It was answered elsewhere, or the run has ended.
        .catch(() => {});
    };
    const snapshot = await client.snapshot().catch(() => undefined);
    if (!snapshot) return;
    snapshot.interactions.forEach(ask);
    client.subscribe(0, (event) => {
      if (leaving.aborted) return;
      const view = viewOf(id, event);
      if (view) this.show(view);
      if (event.type === "interaction" && event.seq > snapshot.seq) ask(event.interaction);
      if (event.type === "interaction-end") open.get(event.id)?.abort();
    });
  }

  private show(view: View): void {
    this.runtime.emit({ type: "view", view });
  }
}

function fromRun(id: string, question: Question): Question {
  return question.kind === "permission"
    ? { ...question, question: `Run ${id}: ${question.question}` }
    : { ...question, title: `Run ${id}: ${question.title}` };
}

function viewOf(id: string, event: Event): View | undefined {
  if (event.agent !== MAIN_AGENT) return undefined;
  if (event.type === "view") return event.view;
  if (event.type === "call-start") return { kind: "text", text: `${id} · ${event.name} ${event.label}`, tone: "dim" };
  const text = event.type === "entry" && event.entry.kind === "assistant" && textOf(event.entry.content);
  return text ? { kind: "markdown", text: `**${id}**\n\n${text}` } : undefined;
}
