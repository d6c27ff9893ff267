import type { Client, Snapshot } from "../../protocol/client.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";

export interface Follower {
  /** Called first, and again whenever the conversation is replaced. */
  load(snapshot: Snapshot): void;
  apply(event: Event): void;
}

/** Feeds `follower` a session's events. `closed` resolves once it has had the last. */
export async function follow(client: Client, entries: boolean, follower: Follower): Promise<{ closed: Promise<void> }> {
  const { promise: closed, resolve } = Promise.withResolvers<void>();
  let backlog: Event[] | undefined;

  async function reload(): Promise<void> {
    backlog = [];
    const snapshot = await client.snapshot({ entries });
    follower.load(snapshot);
    const missed = backlog;
    backlog = undefined;
    for (const event of missed) if (event.type !== "entry" || event.seq > snapshot.seq) receive(event);
  }

  function receive(event: Event): void {
    if (backlog) backlog.push(event);
    else if (event.type === "reset") void reload();
    else {
      follower.apply(event);
      if (event.type === "closed") resolve();
    }
  }

  const first = await client.snapshot({ entries });
  follower.load(first);
  // A session in another process may be replying or waiting already.
  for (const event of first.underWay ?? []) follower.apply(event);
  for (const interaction of first.interactions)
    follower.apply({ type: "interaction", interaction, seq: first.seq, agent: MAIN_AGENT });
  client.subscribe(first.seq, receive);
  return { closed };
}
