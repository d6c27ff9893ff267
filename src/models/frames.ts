import { createParser } from "eventsource-parser";
import { isObject, type JsonObject } from "../protocol/json.ts";
import { Broken } from "./failure.ts";
import { gatherChunks } from "./gather.ts";
import { Refusal } from "./refusal.ts";

/** Stands for the `[DONE]` line that ends an OpenAI stream. */
export const DONE: JsonObject = {};

function parseFrame(text: string): JsonObject {
  if (text === "[DONE]") return DONE;
  let frame: unknown;
  try {
    frame = JSON.parse(text);
  } catch {
    throw new Broken("cut");
  }
  if (!isObject(frame) || frame.error || frame.type === "error") throw new Refusal(text);
  return frame;
}

/** Splits text into frames' JSON. The empty string is the end of the input. */
type Splitter = (text: string) => void;

function events(found: string[]): Splitter {
  const parser = createParser({
    onEvent: ({ data }) => found.push(data),
    // Older llama.cpp servers report errors in a field of their own.
    onError: ({ field, value }) => field === "error" && found.push(`{"error":${value}}`),
  });
  return (text) => parser.feed(text || "\n\n");
}

function lines(found: string[]): Splitter {
  let open = "";
  return (text) => {
    const [first = "", ...rest] = (text || "\n").split("\n");
    open += first;
    for (const line of rest) {
      found.push(open);
      open = line;
    }
  };
}

function whole(found: string[]): Splitter {
  let body = "";
  return (text) => {
    if (text) body += text;
    else found.push(body);
  };
}

/**
 * A response's JSON frames, in batches, of which some may be empty.
 * Leaving early does not close the connection. A frame that is an error throws a `Refusal` when its turn comes.
 */
export async function* readFrames(
  response: Response,
  framing: "events" | "lines",
): AsyncGenerator<Iterable<JsonObject>> {
  const type = response.headers.get("content-type") ?? "";
  if (!response.ok) throw await Refusal.of(response);
  if (type.includes("html")) throw new TypeError("The reply is a web page.");

  const found: string[] = [];
  const batch = (): Iterable<JsonObject> =>
    found
      .splice(0)
      .values()
      .map((text) => text.trim())
      .filter(Boolean)
      .map(parseFrame);
  const decoder = new TextDecoder();
  let split: Splitter | undefined;
  for await (const bytes of response.body ? gatherChunks(response.body) : []) {
    const text = decoder.decode(bytes, { stream: true });
    // Some servers ignore `stream`, or send an error as one JSON body with status 200.
    if (text.trim()) split ??= (framing === "lines" ? lines : /^\s*[[{]/.test(text) ? whole : events)(found);
    if (text) split?.(text);
    yield batch();
  }
  split?.("");
  yield batch();
}
