import type { Client, Snapshot } from "../../protocol/client.ts";
import { textOf } from "../../protocol/content.ts";
import type { Event } from "../../protocol/event.ts";
import type { Interaction } from "../../protocol/interaction.ts";
import { toProblem } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import type { Submission } from "../../protocol/turn.ts";
import { Transcript, type TranscriptOptions } from "../../view/transcript/transcript.ts";
import type { AgentView } from "./agent-view.ts";

export const shownText = ({ shown, content }: Submission): string => shown ?? textOf(content);

/** The events with which a command first shows itself. */
const SIGNS_OF_LIFE: readonly Event["type"][] = ["turn-start", "view", "notice", "interaction"];

/** A session as the screen knows it, kept current from its events. */
export class Connection {
  transcript: Transcript;
  /** The subagent whose transcript is shown in place of the main one. */
  viewed?: AgentView;
  interactions: Interaction[];
  private inQueue: Submission[];
  /** What was sent while `start` was still running; the session does not list it yet. */
  private early?: Submission[] = [];
  /** Commands leave no entry, so each is echoed here once it runs. */
  private unechoed: Submission[] = [];
  /** The events that arrive while a new snapshot is on its way. */
  private held?: Event[];
  private readonly seq: number;
  private listener: (event: Event) => void = () => {};

  constructor(
    readonly client: Client,
    snapshot: Snapshot,
    private readonly options: TranscriptOptions,
  ) {
    this.transcript = new Transcript(snapshot, options);
    this.transcript.catchUp(snapshot.underWay);
    this.interactions = snapshot.interactions;
    this.inQueue = snapshot.queued;
    this.seq = snapshot.seq;
  }

  get status(): Status {
    return this.transcript.status;
  }

  get shown(): Transcript {
    return this.viewed?.transcript ?? this.transcript;
  }

  get queued(): Submission[] {
    return [...(this.early ?? []), ...this.inQueue];
  }

  /** `listener` hears of each event once it is reflected here. */
  follow(listener: (event: Event) => void): void {
    this.listener = listener;
    this.client.subscribe(this.seq, (event) => this.receive(event));
  }

  async start(): Promise<void> {
    try {
      await this.client.send("start");
    } finally {
      this.early = undefined;
    }
  }

  async submit(submission: Submission): Promise<void> {
    this.early?.push(submission);
    if (/^[/!#&]/.test(shownText(submission))) this.unechoed.push(submission);
    const { outcome } = await this.client.send("submit", submission);
    this.early &&= this.early.filter((one) => one !== submission);
    if (outcome !== "withdrawn") this.echo((one) => one === submission);
    this.unechoed = this.unechoed.filter((one) => one !== submission);
  }

  report(error: unknown): void {
    this.shown.notice("error", toProblem(error));
  }

  private echo(due: (submission: Submission) => boolean): void {
    for (const submission of this.unechoed.filter(due)) this.transcript.echo(shownText(submission));
    this.unechoed = this.unechoed.filter((one) => !due(one));
  }

  private receive(event: Event): void {
    if (this.held) return void this.held.push(event);
    if (event.type === "reset") return void this.reload(event);
    // A prompt that only looked like a command has an entry of its own.
    if (event.type === "entry" && event.entry.kind === "user") {
      const { entry } = event;
      this.unechoed = this.unechoed.filter((one) => shownText(one) !== shownText(entry));
    }
    if (SIGNS_OF_LIFE.includes(event.type)) {
      this.echo((one) => !this.queued.some((waiting) => shownText(waiting) === shownText(one)));
    }
    if (event.type === "queue") this.inQueue = event.queued;
    if (event.type === "interaction") this.interactions = [...this.interactions, event.interaction];
    if (event.type === "interaction-end") this.interactions = this.interactions.filter(({ id }) => id !== event.id);
    this.transcript.apply(event);
    this.listener(event);
  }

  private async reload(reset: Event): Promise<void> {
    const held: Event[] = [];
    this.held = held;
    const snapshot = await this.client.snapshot({ entries: true });
    this.held = undefined;
    this.transcript = new Transcript(snapshot, this.options);
    this.listener(reset);
    for (const event of held) if (event.type !== "entry" || event.seq > snapshot.seq) this.receive(event);
  }
}
