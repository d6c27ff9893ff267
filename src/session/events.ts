import type { Event, EventBody } from "../protocol/event.ts";

const REPLAYABLE_EVENTS = 256;

/** Numbers a session's events and keeps the latest, so that a listener can start from a snapshot. */
export class EventStream {
  seq = 0;
  private readonly recent: Event[] = [];
  private readonly listeners = new Set<(event: Event) => void>();
  private readonly undelivered: Event[] = [];

  emit(body: EventBody, agent: string): void {
    const event = { ...body, seq: ++this.seq, agent };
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
