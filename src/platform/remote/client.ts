import type { Client, Params, RequestName, Response, Snapshot } from "../../protocol/client.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Ask, Line, Receiver, Tell } from "./wire.ts";

/** A client for a session in another process. Closing it only leaves: the session goes on. */
export class RemoteClient implements Client, Receiver<Tell> {
  readonly remote = true;
  /** This end closed the line, and not the session's. */
  left = false;
  private asked = 0;
  private last?: Event;
  private gone = false;
  private readonly pending = new Map<number, PromiseWithResolvers<unknown>>();
  private readonly listeners = new Set<(event: Event) => void>();
  /** The events that came while nobody listened. */
  private readonly unheard: Event[] = [];

  constructor(private readonly line: Line<Ask>) {}

  async send<Name extends RequestName>(name: Name, ...params: Params<Name>): Promise<Response<Name>> {
    if (name !== "close") return (await this.ask({ id: ++this.asked, request: name, params })) as Response<Name>;
    this.left ||= !this.gone && this.last?.type !== "closed";
    this.closed();
    this.line.close();
    return undefined as Response<Name>;
  }

  async snapshot(options = { entries: false }): Promise<Snapshot> {
    return (await this.ask({ id: ++this.asked, snapshot: options })) as Snapshot;
  }

  subscribe(afterSeq: number, listener: (event: Event) => void): () => void {
    for (const event of this.unheard.splice(0)) if (event.seq > afterSeq) listener(event);
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  receive(message: Tell): void {
    if (this.gone) return;
    if ("event" in message) {
      this.deliver(message.event);
      return;
    }
    const { id, value, problem } = message;
    if (problem) this.pending.get(id)?.reject(new Failure(problem.message, problem));
    else this.pending.get(id)?.resolve(value);
    this.pending.delete(id);
  }

  /** To a frontend, a lost line is a session that has closed. */
  closed(): void {
    if (this.gone) return;
    this.gone = true;
    for (const reply of this.pending.values()) this.abandon(reply);
    this.pending.clear();
    for (const type of this.last?.type === "closed" ? [] : (["closing", "closed"] as const))
      this.deliver({ type, seq: (this.last?.seq ?? 0) + 1, agent: MAIN_AGENT });
  }

  /** A listener hears "closed" and winds up, so an error for each open request would only be noise. */
  private abandon({ reject }: PromiseWithResolvers<unknown>): void {
    if (this.listeners.size === 0) reject(new Failure("The connection to the session has ended."));
  }

  private deliver(event: Event): void {
    this.last = event;
    if (this.listeners.size === 0) this.unheard.push(event);
    for (const listener of this.listeners) listener(event);
  }

  private ask(ask: Ask): Promise<unknown> {
    const reply = Promise.withResolvers<unknown>();
    if (this.gone) this.abandon(reply);
    else {
      this.pending.set(ask.id, reply);
      this.line.send(ask);
    }
    return reply.promise;
  }
}
