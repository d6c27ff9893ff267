import type { Entry } from "../../protocol/entry.ts";
import type { Event } from "../../protocol/event.ts";
import type { AgentStatus } from "../../protocol/requests/agents.ts";
import { packBlocks } from "../../view/transcript/packing.ts";
import { Transcript } from "../../view/transcript/transcript.ts";
import type { Ui } from "./ui.ts";

/** A subagent's transcript, kept current while it is shown in the main one's place. */
export class AgentView {
  transcript: Transcript;
  private unsubscribe?: () => void;
  private closed = false;

  /** `agent` is its row, or the last that it had. */
  constructor(
    private readonly ui: Ui,
    public agent: AgentStatus,
  ) {
    this.transcript = this.transcriptOf([]);
    ui.attempt(this.load());
  }

  get running(): boolean {
    const { name } = this.agent;
    return this.ui.session.status.agents.some((one) => one.name === name && /running|waiting/.test(one.state));
  }

  /** What the empty prompt says. */
  get invitation(): string {
    const { type, name } = this.agent;
    return this.listens ? `Message ${type} (${name})…` : `Viewing ${type} (${name})`;
  }

  private get listens(): boolean {
    return this.agent.background || !this.running;
  }

  /** Returns false if it cannot take one now. */
  message(text: string): boolean {
    const { ui, agent, running } = this;
    if (!this.listens) {
      ui.flash("A foreground agent takes no messages · esc goes back to main");
      return false;
    }
    ui.attempt(ui.session.client.send("messageAgent", { id: agent.name, text }));
    if (running) ui.flash(`${agent.name} reads it after its current step`);
    return true;
  }

  close(): void {
    this.closed = true;
    this.unsubscribe?.();
  }

  private async load(): Promise<void> {
    const { client } = this.ui.session;
    this.unsubscribe?.();
    const { entries, underWay, seq } = await client.send("agentTranscript", { id: this.agent.name });
    if (this.closed) return;
    this.transcript = this.transcriptOf(entries);
    if (this.running) this.transcript.progress.startedAt = this.agent.startedAt;
    this.transcript.catchUp(underWay);
    this.unsubscribe = client.subscribe(seq, (event) => this.hear(event));
  }

  private hear(event: Event): void {
    const { id, name } = this.agent;
    if (event.type === "status") this.agent = event.change.agents?.find((one) => one.name === name) ?? this.agent;
    // Resumed, it speaks under a new id.
    if (this.agent.id === id) this.transcript.apply(event);
    else this.ui.attempt(this.load());
  }

  private transcriptOf(entries: Entry[]): Transcript {
    const { session, settings } = this.ui;
    const snapshot = { seq: 0, status: { ...session.status, busy: false }, interactions: [], queued: [], omitted: 0 };
    return new Transcript(
      { ...snapshot, entries },
      { agent: this.agent.id, showThinking: settings.showThinking, pack: packBlocks },
    );
  }
}
