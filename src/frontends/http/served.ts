import type { Client, Snapshot } from "../../protocol/client.ts";
import type { Event } from "../../protocol/event.ts";
import { unattendedAnswer } from "../../protocol/interaction.ts";
import { problemText, toProblem } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import type { Submission } from "../../protocol/turn.ts";
import type { ApiEvent } from "./events.ts";
import { Feed } from "./feed.ts";
import { Refusal } from "./route.ts";
import { Translator } from "./translate.ts";

const PATIENCE_MS = 10 * 60_000;
const UNANSWERED = "Nobody approved this call within 10 minutes. Carry on without it, and say what is left undone.";

export interface Manner {
  /** A person is there: questions wait without limit. */
  interactive: boolean;
  /** The id before its first event. */
  origin: number;
}

/** An open session, with its events and the requests that wait for its clients. */
export class Served {
  /** Names it for as long as it is open, whichever conversation it holds. */
  readonly handle = crypto.randomUUID();
  /** The ids of the conversations that it has held. */
  readonly formerIds = new Set<string>();
  readonly feed: Feed;
  /** What it said as it started. */
  readonly warnings: string[] = [];
  updated = Date.now();

  private readonly translator: Translator;
  /** The session's own events, kept only once a client that draws them has come. Their ids are their `seq`. */
  private nativeFeed?: Feed;
  private seq = 0;
  private readonly waiting = new Map<string, { event: ApiEvent; eventId: number; timer?: Timer }>();
  private readonly started = Promise.withResolvers<void>();
  private starting = true;
  private submitted = 0;

  constructor(
    readonly client: Client,
    { status }: Snapshot,
    readonly manner: Manner,
  ) {
    this.feed = new Feed(manner.origin);
    if (manner.interactive) this.nativeFeed = new Feed(0);
    this.translator = new Translator(status);
    client.subscribe(0, (event) => this.follow(event));
  }

  get status(): Status {
    return this.translator.status as Status;
  }

  get id(): string {
    return this.status.sessionId;
  }

  get busy(): boolean {
    return this.status.busy || this.submitted > 0;
  }

  /** Resolves once it has started, or has a question to ask first. */
  async start(): Promise<void> {
    await Promise.race([this.client.send("start"), this.started.promise]);
    this.starting = false;
  }

  submit(submission: Submission): void {
    this.submitted++;
    this.client
      .send("submit", submission)
      .catch((error: unknown) => this.feed.add({ type: "error", message: toProblem(error).message }))
      .finally(() => this.submitted--);
  }

  /** Throws while a turn runs or waits to. */
  idle(): this {
    if (this.busy)
      throw new Refusal(409, "The session is in the middle of a turn.", {
        fix: "Wait for turn_done, or interrupt it.",
      });
    return this;
  }

  /** Without a cursor: the requests that still wait, and the events that no client has been sent. */
  events(request: Request, cursor?: number): Response {
    const { feed } = this;
    if (cursor !== undefined) return feed.follow(cursor || this.manner.origin, request);
    const from = Math.max(feed.sent, feed.oldest);
    const gap: ApiEvent[] = from > feed.sent ? [{ type: "gap", missed: from - feed.sent }] : [];
    const waiting = [...this.waiting.values()].filter(({ eventId }) => eventId <= from).map(({ event }) => event);
    return feed.follow(from, request, [...gap, ...waiting]);
  }

  snapshot(options: { entries: boolean }): Promise<Snapshot> {
    this.nativeFeed ??= new Feed(this.seq);
    return this.client.snapshot(options);
  }

  nativeEvents(request: Request, cursor = this.seq): Response {
    this.nativeFeed ??= new Feed(this.seq);
    return this.nativeFeed.follow(cursor, request);
  }

  private follow(event: Event): void {
    this.seq = event.seq;
    this.nativeFeed?.add(event);
    for (const told of this.translator.translate(event)) {
      this.feed.add(told);
      if (told.type === "request_done") this.settle(told.request_id);
      if (event.type !== "interaction") continue;
      const { interaction } = event;
      const answer =
        interaction.kind === "permission"
          ? ({ decision: "deny", feedback: UNANSWERED, verbatim: true } as const)
          : unattendedAnswer(interaction);
      this.wait(interaction.id, told, () => this.client.send("answer", { id: interaction.id, answer }));
      this.started.resolve();
    }
    if (event.type === "status" && event.change.sessionId) this.formerIds.add(event.change.sessionId);
    if (event.type === "turn-end") this.updated = Date.now();
    if (event.type === "notice" && event.level !== "info" && this.starting) this.warnings.push(problemText(event));
    if (event.type === "closed") for (const feed of [this.feed, this.nativeFeed]) feed?.end();
  }

  private wait(id: string, event: ApiEvent, giveUp: () => unknown): void {
    const timer = this.manner.interactive ? undefined : setTimeout(giveUp, PATIENCE_MS);
    this.waiting.set(id, { event, eventId: this.feed.last, timer });
  }

  private settle(id: string): void {
    clearTimeout(this.waiting.get(id)?.timer);
    this.waiting.delete(id);
  }
}
