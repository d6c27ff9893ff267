import type { ImageBlock, InputBlock } from "../../protocol/content.ts";
import type { AssistantMessage, ResultMessage } from "../../protocol/entry.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { ModelRequest, ToolSpec } from "../../protocol/model.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Facts } from "../probe.ts";
import type { Quirks } from "../quirks.ts";
import type { ReplyBuilder } from "../reply.ts";
import type { Server } from "../server.ts";

/** Whom a request is written for. */
export interface Target {
  model: string;
  endpoint: Endpoint;
  quirks: Quirks;
  facts: Facts;
  window: number;
}

/** Neighbouring messages from one side of the conversation, cleared of whatever the target cannot take. */
export type Run = (
  | { side: "user"; messages: InputBlock[][] }
  | { side: "assistant"; messages: AssistantMessage[] }
  | { side: "results"; messages: ResultMessage[] }
) & {
  /** The side that spoke before. */
  after?: "user" | "assistant" | "results";
  /** The request ends here. */
  last: boolean;
};

/** One wire format. A request's body is its opening, then each run, then its options. */
export interface Wire {
  url(server: Server): string;
  framing: "events" | "lines";
  /** The fields that never change in a conversation. The last is the list that the runs join. */
  opening(system: string, tools: readonly ToolSpec[], target: Target): JsonObject;
  encode(run: Run, target: Target): JsonObject[];
  options(request: ModelRequest, target: Target): JsonObject;
  /** Makes the function that takes one reply's frames. */
  reader(reply: ReplyBuilder): (frame: JsonObject) => void;
}

export function dataUrl({ mediaType, data }: ImageBlock): string {
  return `data:${mediaType};base64,${data}`;
}

export function imagesOf(blocks: readonly InputBlock[]): ImageBlock[] {
  return blocks.filter((block) => block.type === "image");
}

/** The opening of Chat Completions, which Ollama's own API shares. */
export function chatOpening(system: string, tools: readonly ToolSpec[], { model }: Target): JsonObject {
  return {
    model,
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    messages: system ? [{ role: "system", content: system }] : [],
  };
}

/** A call's id in a form that every server accepts. The same id always gives the same result. */
export function wireId(id: string, { shortIds }: Quirks): string {
  if ((shortIds ? /^[a-zA-Z0-9]{9}$/ : /^[\w-]{1,40}$/).test(id)) return id;
  const hash = Bun.hash(id).toString(36).padStart(13, "0");
  return shortIds ? hash.slice(-9) : `call_${hash}`;
}
