import type { ClientCall, ClientCallName, ClientPayload, ClientReply } from "../protocol/client-call.ts";
import type { EventBody } from "../protocol/event.ts";
import type { JsonObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";

/** The calls that are waiting for the program that drives the session. */
export class ClientCalls {
  private readonly pending = new Map<string, (reply: ClientReply) => void>();

  constructor(private readonly emit: (event: EventBody) => void) {}

  async call<Name extends ClientCallName>(
    name: Name,
    payload: ClientPayload<Name>,
    signal?: AbortSignal,
  ): Promise<JsonObject> {
    signal?.throwIfAborted();
    const id = crypto.randomUUID();
    const { promise, resolve, reject } = Promise.withResolvers<ClientReply>();
    const abandon = (): void => {
      this.emit({ type: "client-call-cancelled", id });
      reject(signal?.reason);
    };
    this.pending.set(id, resolve);
    signal?.addEventListener("abort", abandon);
    try {
      this.emit({ type: "client-call", call: { id, name, payload } as ClientCall });
      const reply = await promise;
      if ("error" in reply) throw new Failure(reply.error);
      return reply.value;
    } finally {
      signal?.removeEventListener("abort", abandon);
      this.pending.delete(id);
    }
  }

  /** A late reply, to a call that was cancelled, is ignored. */
  reply(reply: ClientReply): void {
    this.pending.get(reply.id)?.(reply);
  }
}
