import { type Event, type EventBody, MAIN_AGENT } from "../protocol/event.ts";
import { stillUnderWay } from "./under-way.ts";

const REPLAYABLE_EVENTS = 256;

/** Numbers a session's events and keeps the latest, so that a listener can start from a snapshot. */
export class EventStream {
  seq = 0;
  /** What the main agent has begun and not yet logged. */
  underWay: Event[] = [];
  private readonly recent: Event[] = [];
  private readonly listeners = new Set<(event: Event) => void>();
  private readonly undelivered: Event[] = [];

  emit(body: EventBody, agent: string): void {
    const event = { ...body, seq: ++this.seq, agent };
    if (agent === MAIN_AGENT) this.underWay = stillUnderWay(this.underWay, event);
    // A listener may cause an event of its own, which must not overtake this one.
    if (this.undelivered.push(event) > 1) return;
    try {
      for (const next of this.undelivered) this.deliver(next);
    } finally {
      this.undelivered.length = 0;
    }
  }

  subscribe(afterSeq: number, listener: (event: Event) => void): () => void {
    for (const event of this.recent) if (event.seq > afterSeq) listener(event);
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private deliver(event: Event): void {
    if (this.recent.push(event) > REPLAYABLE_EVENTS) this.recent.shift();
    for (const listener of this.listeners) listener(event);
  }
}
