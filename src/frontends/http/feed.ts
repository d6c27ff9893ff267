import * as z from "zod";
import { Backlog, frame } from "./backlog.ts";
import { Refusal, read } from "./route.ts";

/** How much is kept for a client that comes back. */
const KEPT_CHARS = 2_000_000;
/** How far a connected client may fall behind before it is dropped. */
const MAX_LAG_CHARS = 32_000_000;
const MAX_READERS = 32;

const KEEP_ALIVE_MS = 15_000;

const eventId = z.coerce.number().int().min(0);

export const sinceQuery = z.strictObject({
  since: eventId.optional().describe("The id of the last event that the client has. A Last-Event-ID header beats it"),
});

/** Where a client asks to go on from. A browser that reconnects sends the header, with its first address. */
export function cursorOf({ headers }: Request, { since }: z.output<typeof sinceQuery>): number | undefined {
  const header = headers.get("last-event-id");
  return header ? read(z.object({ "Last-Event-ID": eventId }), { "Last-Event-ID": header })["Last-Event-ID"] : since;
}

/**
 * Sends what `next` gives, and asks for more only once the client has taken that. `next` resolves to nothing at the
 * end; `left` is aborted when the client goes.
 */
export function eventStream(first: string, next: (left: AbortSignal) => Promise<string | undefined>): Response {
  const leaving = new AbortController();
  const body = new ReadableStream({
    type: "direct",
    async pull(sink) {
      const keepAlive = setInterval(() => sink.write(": alive\n\n"), KEEP_ALIVE_MS);
      leaving.signal.addEventListener("abort", () => clearInterval(keepAlive));
      try {
        for (let text: string | undefined = `: open\n\n${first}`; text; text = await next(leaving.signal)) {
          await sink.write(text);
          await sink.flush();
        }
        await sink.end();
      } finally {
        leaving.abort();
      }
    },
    cancel: () => leaving.abort(),
  });
  const headers = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };
  return new Response(body, { headers });
}

interface Reader {
  /** The last event that it was sent. */
  cursor: number;
  wake?(): void;
}

/** A session's latest events, numbered and serialized once. Each client reads at its own pace, and holds no copy. */
export class Feed {
  /** The last event that any client was sent. */
  sent: number;
  private readonly backlog: Backlog;
  private readonly readers = new Set<Reader>();

  private ended = false;

  /** The first event gets the id after `last`. */
  constructor(last: number) {
    this.sent = last;
    this.backlog = new Backlog(last);
  }

  get last(): number {
    return this.backlog.last;
  }

  get oldest(): number {
    return this.backlog.oldest;
  }

  get isFollowed(): boolean {
    return this.readers.size > 0;
  }

  add(event: object): void {
    this.backlog.add(event);
    this.trim();
    for (const reader of this.readers) reader.wake?.();
  }

  end(): void {
    this.ended = true;
    for (const reader of this.readers) reader.wake?.();
  }

  /** `first` goes before the events. */
  follow(cursor: number, { signal }: Request, first: object[] = []): Response {
    if (cursor < this.oldest || cursor > this.last)
      throw new Refusal(
        410,
        `The server cannot go on from the event ${cursor}: it holds ${this.oldest + 1} and later.`,
        {
          fix: "Fetch the session again, then follow its events without a cursor.",
        },
      );
    if (this.readers.size >= MAX_READERS)
      throw new Refusal(429, `The session has its limit of ${MAX_READERS} streams.`);
    const reader: Reader = { cursor };
    const leave = (): void => {
      this.readers.delete(reader);
      reader.wake?.();
    };
    this.readers.add(reader);
    signal.addEventListener("abort", leave);
    if (signal.aborted) leave();
    return eventStream(first.map((event) => frame(event)).join(""), () => this.next(reader));
  }

  private async next(reader: Reader): Promise<string | undefined> {
    while (reader.cursor === this.last && !this.ended && this.readers.has(reader))
      await new Promise<void>((resolve) => {
        reader.wake = resolve;
      });
    if (!this.readers.has(reader)) return undefined;
    if (reader.cursor < this.oldest) {
      this.readers.delete(reader);
      return frame({ type: "gap", missed: this.oldest - reader.cursor });
    }
    const { last, text } = this.backlog.after(reader.cursor);
    reader.cursor = last;
    this.sent = Math.max(this.sent, last);
    return text;
  }

  private trim(): void {
    const { backlog } = this;
    const isNeeded = (last: number): boolean =>
      backlog.chars <= MAX_LAG_CHARS &&
      this.readers.values().some(({ cursor }) => cursor >= this.oldest && cursor < last);
    while (backlog.chars > KEPT_CHARS) if (!backlog.drop(isNeeded)) return;
  }
}
