import type { Client, Snapshot } from "../protocol/client.ts";
import { shownText } from "../protocol/entry.ts";
import type { Event } from "../protocol/event.ts";
import type { Interaction } from "../protocol/interaction.ts";
import type { Status } from "../protocol/status.ts";
import type { Submission } from "../protocol/turn.ts";
import { Transcript, type TranscriptOptions } from "./transcript/transcript.ts";

/** The events with which a command first shows itself. */
const SIGNS_OF_LIFE: readonly Event["type"][] = ["turn-start", "view", "notice", "interaction"];
/** The events that leave no trace in a snapshot, and so count even when they are older than it. */
const UNRECORDED: readonly Event["type"][] = ["view", "notice", "draft", "clipboard", "terminal-settings", "closed"];

/** A session as a screen knows it, kept current from its events. */
export class Follower<Source extends Pick<Client, "snapshot" | "subscribe"> = Client> {
  transcript!: Transcript;
  interactions: Interaction[] = [];
  private inQueue: Submission[] = [];
  /** Commands leave no entry, so each is echoed here once it runs. */
  private unechoed: Submission[] = [];
  /** The events that arrive while a new snapshot is on its way. */
  private held?: Event[];
  /** Where the latest snapshot stands. */
  private seq = 0;
  private listener: (event: Event) => void = () => {};

  constructor(
    readonly client: Source,
    snapshot: Snapshot,
    private readonly options: TranscriptOptions,
  ) {
    this.adopt(snapshot);
  }

  get status(): Status {
    return this.transcript.status;
  }

  get queued(): Submission[] {
    return this.inQueue;
  }

  /** `listener` hears of each event once it is reflected here. Returns the way to stop. */
  follow(listener: (event: Event) => void, afterSeq: number = this.seq): () => void {
    this.listener = listener;
    return this.client.subscribe(afterSeq, (event) => this.receive(event));
  }

  /** This screen is about to send it. */
  expect(submission: Submission): void {
    if (/^[/!#&]/.test(shownText(submission))) this.unechoed.push(submission);
  }

  /** It will not run after all. */
  forget(submission: Submission): void {
    const index = this.unechoed.findLastIndex((one) => shownText(one) === shownText(submission));
    if (index >= 0) this.unechoed.splice(index, 1);
  }

  protected echo(due: (submission: Submission) => boolean): void {
    for (const submission of this.unechoed.filter(due)) this.transcript.echo(shownText(submission));
    this.unechoed = this.unechoed.filter((one) => !due(one));
  }

  private adopt(snapshot: Snapshot): void {
    this.transcript = new Transcript(snapshot, this.options);
    this.transcript.catchUp(snapshot.underWay);
    this.interactions = snapshot.interactions;
    this.inQueue = snapshot.queued;
    this.seq = snapshot.seq;
  }

  private receive(event: Event): void {
    if (this.held) return void this.held.push(event);
    if (event.type === "reset") return void this.reload(event);
    if (event.seq > this.seq || UNRECORDED.includes(event.type)) this.reflect(event);
    else if (event.type === "turn-end" && event.result.problem) this.transcript.notice("error", event.result.problem);
    this.listener(event);
  }

  private reflect(event: Event): void {
    // A prompt that only looked like a command has an entry of its own.
    if (event.type === "entry" && event.entry.kind === "user") this.forget(event.entry);
    if (SIGNS_OF_LIFE.includes(event.type)) {
      this.echo((one) => !this.queued.some((waiting) => shownText(waiting) === shownText(one)));
    }
    if (event.type === "queue") this.inQueue = event.queued;
    if (event.type === "interaction") this.interactions = [...this.interactions, event.interaction];
    if (event.type === "interaction-end") this.interactions = this.interactions.filter(({ id }) => id !== event.id);
    this.transcript.apply(event);
  }

  private async reload(reset: Event): Promise<void> {
    const held: Event[] = [];
    this.held = held;
    const snapshot = await this.client.snapshot({ entries: true });
    this.held = undefined;
    this.adopt(snapshot);
    this.listener(reset);
    for (const event of held) this.receive(event);
  }
}
