import { Failure } from "../../protocol/problem.ts";

/** The most that a server may write without completing a message. */
export const MAX_MESSAGE_BYTES = 32e6;
export const TOO_LARGE: string = `it wrote over ${MAX_MESSAGE_BYTES / 1e6} MB without completing a message`;
const EVENT_ENDS = ["\n\n", "\n\r\n", "\r\r"];

/** The response, with a body that fails at a message past the limit. A stream of events may go on for ever. */
export function limited(response: Response): Response {
  if (!response.body) return response;
  const isEvents = response.headers.get("content-type")?.includes("text/event-stream");
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      size = isEvents && EVENT_ENDS.some((end) => bytes.includes(end)) ? 0 : size + chunk.length;
      if (size > MAX_MESSAGE_BYTES) throw new Failure(TOO_LARGE);
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}
