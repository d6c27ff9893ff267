import type { Event } from "../../protocol/event.ts";
import { isObject, jsonIn } from "../../protocol/json.ts";
import type { RunDesk } from "../../protocol/server.ts";
import { frame } from "./backlog.ts";
import { eventStream } from "./feed.ts";
import { Translator } from "./translate.ts";

const POLL_MS = 100;
const READ_BYTES = 256 * 1024;

/**
 * Follows a run's record of events until the run ends. A session's own numbers start again when a run is resumed, so
 * an event's id is its place among those that the record gives.
 */
export function runEvents(runs: RunDesk, id: string, since: number): Response {
  const translator = new Translator({}, true);
  const decoder = new TextDecoder();
  let offset = 0;
  let partial = "";
  let seq = 0;
  let ended = false;

  function framesOf(bytes: Uint8Array): string {
    const lines = decoder.decode(bytes, { stream: true }).split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    // A worker that was killed may have left half a line.
    const events = lines
      .map(jsonIn)
      .filter(isObject)
      .flatMap((event) => translator.translate(event as unknown as Event));
    return events
      .map((event) => (event.type !== "closed" && ++seq > since ? frame({ ...event, seq }, seq) : ""))
      .join("");
  }

  return eventStream("", async (left) => {
    while (!ended && !left.aborted) {
      // Looked at first, so that nothing can be written between the last read and the end.
      const run = runs.find(id);
      const piece = Bun.file(runs.eventsFile(id)).slice(offset, offset + READ_BYTES);
      const bytes = await piece.bytes().catch(() => new Uint8Array());
      offset += bytes.length;
      ended = bytes.length === 0 && !run?.active;
      const text = ended ? frame({ type: "run_done", state: run?.state ?? "removed" }) : framesOf(bytes);
      if (text) return text;
      if (bytes.length === 0) await Bun.sleep(POLL_MS);
    }
    return undefined;
  });
}
