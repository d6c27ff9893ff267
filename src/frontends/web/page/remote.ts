import { createParser } from "eventsource-parser";
import type { Client, Params, RequestName, Response, Snapshot } from "../../../protocol/client.ts";
import { type Event, MAIN_AGENT } from "../../../protocol/event.ts";
import { call, get, post, statusOf } from "./api.ts";
import { sleep } from "./dom.ts";

const RETRY_MS = 1000;
const GLANCE_MS = 2000;
/** The server writes something every 15 s. A phone that changes networks is not told that its connection died. */
const SILENCE_MS = 35_000;

export type Link = "live" | "lost" | "ended";

/** A session of the server's, as a client. Its events go on from where they stopped when the connection drops. */
export class Remote implements Client {
  onLink: (link: Link) => void = () => {};
  /** Whether a tab that is out of sight needs events. */
  watchesUnseen: () => boolean = () => true;
  readonly path: string;
  private readonly left = new AbortController();
  private nextGlance = 0;

  constructor(readonly handle: string) {
    this.path = `/sessions/${handle}`;
  }

  /** `submit` is answered once it is accepted, with nothing: its result comes as an event. */
  async send<Name extends RequestName>(name: Name, ...params: Params<Name>): Promise<Response<Name>> {
    return (await post<{ value: Response<Name> }>(`${this.path}/native/requests`, { name, params })).value;
  }

  snapshotNow(entries: boolean): Promise<Snapshot> {
    return get(`${this.path}/native/snapshot?entries=${entries}`);
  }

  /** Waits out a lost connection, and never resolves for a session that has ended. */
  async snapshot({ entries } = { entries: false }): Promise<Snapshot> {
    while (!this.left.signal.aborted) {
      try {
        return await this.snapshotNow(entries);
      } catch (error) {
        await this.recover(error);
      }
    }
    return new Promise(() => {});
  }

  subscribe(afterSeq: number, listener: (event: Event) => void): () => void {
    void this.follow(afterSeq, listener);
    return () => this.left.abort();
  }

  private async follow(afterSeq: number, listener: (event: Event) => void): Promise<void> {
    let seq = afterSeq;
    while (!this.left.signal.aborted) {
      try {
        const latest = document.hidden ? await this.glance() : 0;
        const wanted = (): boolean => !document.hidden || seq < latest;
        if (wanted())
          await this.read(seq, wanted, (event) => {
            seq = event.seq;
            listener(event);
            if (event.type === "closed") this.end();
          });
        await sleep(RETRY_MS / 4);
      } catch (error) {
        if (statusOf(error) !== 410) await this.recover(error);
        else {
          // The server no longer holds all that was missed, so the screen starts again from a snapshot.
          ({ seq } = await this.snapshot());
          listener({ type: "reset", seq, agent: MAIN_AGENT });
        }
      }
    }
  }

  /**
   * A browser keeps only six connections to one server, so a tab that is out of sight holds none. It asks now and
   * then how far the events have got, and reads up to there.
   */
  private async glance(): Promise<number> {
    if (!this.watchesUnseen() || performance.now() < this.nextGlance) return 0;
    this.nextGlance = performance.now() + GLANCE_MS;
    const { seq } = await this.snapshotNow(false);
    this.onLink("live");
    return seq;
  }

  private async read(seq: number, wanted: () => boolean, listener: (event: Event) => void): Promise<void> {
    const dropped = new AbortController();
    const drop = (): void => dropped.abort();
    const signal = AbortSignal.any([this.left.signal, dropped.signal]);
    let watchdog = setTimeout(drop, SILENCE_MS);
    addEventListener("offline", drop, { signal });
    const parser = createParser({
      // The notice of a gap has no id. The stream ends after it, and the next request is refused.
      onEvent: ({ id, data }) => id && !signal.aborted && listener(JSON.parse(data)),
    });
    try {
      const { body } = await call(`${this.path}/native/events?since=${seq}`, { signal });
      this.onLink("live");
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      document.addEventListener("visibilitychange", () => wanted() || reader?.cancel().catch(() => {}), { signal });
      for (let part = await reader?.read(); part?.value !== undefined; part = await reader?.read()) {
        clearTimeout(watchdog);
        watchdog = setTimeout(drop, SILENCE_MS);
        parser.feed(part.value);
        if (!wanted()) break;
      }
    } finally {
      clearTimeout(watchdog);
      drop();
    }
  }

  private async recover(error: unknown): Promise<void> {
    if (this.left.signal.aborted) return;
    if (statusOf(error) === 404) return this.end();
    this.onLink("lost");
    await sleep(RETRY_MS);
  }

  private end(): void {
    this.left.abort();
    this.onLink("ended");
  }
}
