import type { Client, Snapshot } from "../../protocol/client.ts";
import type { Event } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Launch } from "../../protocol/launch.ts";
import { problemText, toProblem } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import type { Submission } from "../../protocol/turn.ts";
import type { ApiEvent } from "./events.ts";
import { Feed } from "./feed.ts";
import { Refusal } from "./route.ts";
import { Translator } from "./translate.ts";
import { Waiting } from "./waiting.ts";

const MAX_UNFINISHED = 100;

/** What a client asked for, on top of the server's own flags. */
export interface Opening {
  launch: Partial<Launch>;
  settings: JsonObject;
  /** A person is there: every question is asked, and waits without limit. */
  interactive: boolean;
}

/** An open session and its events. */
export class Served {
  /** Names it for as long as it is open, whichever conversation it holds. */
  readonly handle = crypto.randomUUID();
  /** The ids of the conversations that it has held. */
  readonly formerIds = new Set<string>();
  readonly feed: Feed;
  readonly waiting: Waiting;
  /** What it said as it started. */
  readonly warnings: string[] = [];
  updated = Date.now();
  /** When a client last asked for it, or it was last seen to be needed. */
  used = Date.now();

  private readonly translator: Translator;
  /** The session's own events, kept only once a client that draws them has come. Their ids are their `seq`. */
  private nativeFeed?: Feed;
  private seq = 0;
  /** Resolved by a question; absent once the session has started. */
  private starting?: PromiseWithResolvers<void> = Promise.withResolvers();
  private unfinished = 0;
  private turns = 0;
  private inQuietTurn = false;

  /** `origin` is the id before that of its first event. */
  constructor(
    readonly client: Client,
    { status }: Snapshot,
    readonly opening: Opening,
    private readonly origin: number,
  ) {
    this.feed = new Feed(origin);
    this.waiting = new Waiting(client, this.feed, opening.interactive);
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
    return this.status.busy || this.unfinished > 0;
  }

  /** Whether closing it would cut off a client or some work, or lose what resuming does not bring back. */
  async isNeeded(): Promise<boolean> {
    const [tasks, { interactions }] = await Promise.all([this.client.send("scheduledTasks"), this.client.snapshot()]);
    const { jobs, agents, loop, saved } = this.status;
    const agentWorks = agents.some(({ state }) => state === "running" || state === "waiting");
    const works =
      this.busy ||
      this.starting !== undefined ||
      agentWorks ||
      loop !== null ||
      jobs.length + tasks + interactions.length > 0;
    const isFollowed = [this.feed, this.nativeFeed].some((feed) => feed?.isFollowed);
    const isUnsaved = !saved && Object.keys(this.status.spend).length > 0;
    // Only a program knows the tools and rules that it gave, and it closes its sessions itself.
    return works || isFollowed || isUnsaved || !this.opening.interactive;
  }

  /** Resolves once it has started, or has a question to ask first. */
  async start(): Promise<void> {
    await Promise.race([this.client.send("start"), this.starting?.promise]);
    this.starting = undefined;
  }

  submit(submission: Submission): void {
    if (this.unfinished >= MAX_UNFINISHED)
      throw new Refusal(429, `The session has its limit of ${MAX_UNFINISHED} messages waiting.`);
    const turnsBefore = this.busy ? undefined : this.turns;
    this.counted(this.client.send("submit", submission)).then(
      // What was reported as started always ends, even an unknown command, which never becomes a turn.
      (result) => this.turns === turnsBefore && this.feed.add(this.translator.turnDone(result)),
      (error: unknown) => this.feed.add({ type: "error", message: toProblem(error).message }),
    );
  }

  /** For a request that the session runs as a turn. Its `turn_done` would pass for that of the client's next message. */
  quietly<Reply>(send: () => Promise<Reply>): Promise<Reply> {
    this.inQuietTurn = true;
    return this.counted(send());
  }

  /** Throws while a turn runs or waits to. */
  idle(): this {
    if (!this.busy) return this;
    throw new Refusal(409, "The session is in the middle of a turn.", { fix: "Wait for turn_done, or interrupt it." });
  }

  /** Without a cursor: the requests that still wait, and the events that no client has been sent. */
  events(request: Request, cursor?: number): Response {
    const { feed } = this;
    if (cursor !== undefined) return feed.follow(cursor || this.origin, request);
    const from = Math.max(feed.sent, feed.oldest);
    const gap: ApiEvent[] = from > feed.sent ? [{ type: "gap", missed: from - feed.sent }] : [];
    return feed.follow(from, request, [...gap, ...this.waiting.upTo(from)]);
  }

  snapshot(options: { entries: boolean }): Promise<Snapshot> {
    this.nativeFeed ??= new Feed(this.seq);
    return this.client.snapshot(options);
  }

  nativeEvents(request: Request, cursor = this.seq): Response {
    this.nativeFeed ??= new Feed(this.seq);
    return this.nativeFeed.follow(cursor, request);
  }

  private counted<Reply>(work: Promise<Reply>): Promise<Reply> {
    this.unfinished++;
    return work.finally(() => this.unfinished--);
  }

  private follow(event: Event): void {
    this.seq = event.seq;
    this.nativeFeed?.add(event);
    const told = this.translator.translate(event);
    if (event.type === "turn-end" && this.inQuietTurn) this.inQuietTurn = false;
    else for (const one of told) this.feed.add(one);
    this.waiting.follow(event);

    if (event.type === "status" && event.change.sessionId) this.formerIds.add(event.change.sessionId);
    if (event.type === "turn-end") {
      this.turns++;
      this.updated = this.used = Date.now();
    }
    if (event.type === "interaction") this.starting?.resolve();
    if (event.type === "notice" && event.level !== "info" && this.starting) this.warnings.push(problemText(event));
    if (event.type === "closed") for (const feed of [this.feed, this.nativeFeed]) feed?.end();
  }
}
