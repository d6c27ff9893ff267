import { Failure } from "../protocol/problem.ts";
import { Broken } from "./failure.ts";

/** With a frame for each token, room for about half a million of them. */
const MAX_REPLY_MEGABYTES = 200;
/** Waking everything downstream for each token of a fast model costs more than all else in a turn. */
const GATHER_MS = 40;
/** A flood is handed on as it comes, so that it is not held twice. */
const FULL_BATCH_BYTES = 64 * 1024;

/**
 * A body's bytes. The first come at once, and so do the last when the body ends; no other waits over `GATHER_MS`.
 * Reading never pauses, since Bun drops what it has buffered when a connection is cut.
 */
export async function* gatherChunks(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = body.getReader();
  const held: Uint8Array[] = [];
  let heldBytes = 0;
  let ended: { error?: Error } | undefined;
  let resting: Timer | undefined;
  let wake = (): void => {};

  const isDue = (): boolean => held.length > 0 && (!resting || heldBytes >= FULL_BATCH_BYTES);

  async function pump(): Promise<Error | undefined> {
    for (let size = 0; ; ) {
      const { done, value } = await reader.read();
      if (done) return undefined;
      size += value.length;
      if (size > MAX_REPLY_MEGABYTES * 1e6)
        return new Failure(`The server's reply is over ${MAX_REPLY_MEGABYTES} MB, so Chanto stopped reading it.`, {
          fix: "Check the server and its output limit, or pick another /model.",
        });
      held.push(value);
      heldBytes += value.length;
      if (isDue()) wake();
    }
  }
  void pump()
    .catch(() => new Broken("cut"))
    .then((error) => {
      ended = { error };
      wake();
    });

  try {
    while (!ended || held.length > 0) {
      if (!ended && !isDue()) await new Promise<void>((resolve) => (wake = resolve));
      else {
        clearTimeout(resting);
        resting = setTimeout(() => {
          resting = undefined;
          wake();
        }, GATHER_MS);
        heldBytes = 0;
        yield held.length === 1 ? (held.pop() as Uint8Array) : Buffer.concat(held.splice(0));
      }
    }
    if (ended.error) throw ended.error;
  } finally {
    clearTimeout(resting);
    reader.releaseLock();
  }
}
