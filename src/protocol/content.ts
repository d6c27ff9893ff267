import type { JsonObject } from "./json.ts";

export interface TextBlock {
  type: "text";
  text: string;
}

export interface ImageBlock {
  type: "image";
  mediaType: string;
  /** Base64. */
  data: string;
}

export interface ReasoningBlock {
  type: "reasoning";
  text: string;
  /** Signatures or encrypted state. Only the wire that made it reads it; it is stored and replayed unchanged. */
  opaque?: JsonObject;
}

export interface CallBlock {
  type: "call";
  /** Unique within the session. */
  id: string;
  name: string;
  input: JsonObject;
  /** Why the arguments could not be read. Such a call is answered with an error and never run. */
  malformed?: string;
  opaque?: JsonObject;
}

/** What users and tools give the model. */
export type InputBlock = TextBlock | ImageBlock;

/** What the model gives back. */
export type ReplyBlock = TextBlock | ReasoningBlock | CallBlock;

export function textOf(blocks: readonly (InputBlock | ReplyBlock)[]): string {
  return blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

export function callsOf(blocks: readonly ReplyBlock[]): CallBlock[] {
  return blocks.filter((block) => block.type === "call");
}

export function toBlocks(content: string | InputBlock[]): InputBlock[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}
