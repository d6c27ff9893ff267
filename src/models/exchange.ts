import type { ModelEvent } from "../protocol/model.ts";
import { Broken } from "./failure.ts";
import { readFrames } from "./frames.ts";
import type { ReplyBuilder } from "./reply.ts";
import type { Server } from "./server.ts";
import type { Wire } from "./wires/wire.ts";

export interface Exchange {
  server: Server;
  wire: Wire;
  body(): Uint8Array<ArrayBuffer>;
  reply: ReplyBuilder;
  /** 0 is no limit. */
  idleSeconds: number;
  signal: AbortSignal;
}

/** How long to wait for the usage and the end mark, once the reply itself is whole. */
const LAST_FRAMES_MS = 2000;
/** More frames than this in one read are a backlog, whose pieces are joined so that no listener pays for each. */
const SINGLE_FRAMES = 32;

/** Reads on to the end of the body, without being waited for, so that the next step can use the same connection. */
function drain(response: Response | undefined, close: () => void): void {
  const timer = setTimeout(close, LAST_FRAMES_MS).unref();
  const stop = (): void => clearTimeout(timer);
  response?.body?.pipeTo(new WritableStream()).then(stop, stop);
}

/** Sends one request and feeds the response to `reply`, yielding its events. Throws unless the reply is whole. */
export async function* exchange({
  server,
  wire,
  body,
  reply,
  idleSeconds,
  signal,
}: Exchange): AsyncGenerator<ModelEvent> {
  const connection = new AbortController();
  const close = (): void => connection.abort();
  let timer: Timer | undefined;
  function closeAfter(ms: number): void {
    clearTimeout(timer);
    timer = ms > 0 ? setTimeout(close, ms) : undefined;
  }

  signal.throwIfAborted();
  signal.addEventListener("abort", close);
  // A local server is silent while it loads the model and reads the prompt, however long that takes.
  let timed = !server.endpoint.local;
  let response: Response | undefined;
  try {
    if (timed) closeAfter(idleSeconds * 1000);
    response = await server.fetch(wire.url(server), connection.signal, body);
    server.lastHeaders = response.headers;
    const read = wire.reader(reply);
    for await (const frames of readFrames(response, wire.framing)) {
      let count = 0;
      for (const frame of frames) {
        read(frame);
        timed = true;
        if (++count <= SINGLE_FRAMES) yield* reply.events.splice(0);
      }
      yield* reply.events.splice(0);
      if (reply.ended) return;
      const waiting = !timed || (reply.reading && !reply.begun);
      closeAfter(reply.stop ? LAST_FRAMES_MS : waiting ? 0 : idleSeconds * 1000);
    }
    if (!reply.stop) throw new Broken("cut");
  } catch (error) {
    yield* reply.events.splice(0);
    if (reply.stop && error instanceof Broken && !signal.aborted) return;
    throw connection.signal.aborted ? new Broken("timeout", idleSeconds) : error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", close);
    if (reply.ended) drain(response, close);
    else close();
  }
}
