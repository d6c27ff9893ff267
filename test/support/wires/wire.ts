import type { Body, Call, SeenMessage, TokenCounts } from "../script.ts";

/** A reply with every choice made. */
export interface Speech {
  /** Unique on this server. */
  serial: number;
  model: string;
  /** The request being answered. */
  body: Body;
  text: string;
  reasoning: string;
  calls: { id: string; name: string; json: string }[];
  usage: Required<TokenCounts> | null;
  truncated: boolean;
  /** Splits a text into its deltas. */
  pieces(text: string): string[];
}

export interface Wire {
  contentType: string;
  read(body: Body): { messages: SeenMessage[]; tools: string[] };
  /** A stream that ends badly has only the `content` frames. */
  frames(speech: Speech): { content: string[]; closing: string[] };
  /** The reply to a request that asked for no stream. */
  whole(speech: Speech): object;
  streamError(message: string): string[];
  errorBody(status: number, message: string): object;
  overflowBody(tokens: number, window: number): object;
}

/** Reads content that is either a string or a list of typed parts. */
export function readContent(content: Body): Pick<SeenMessage, "text" | "images"> {
  if (!Array.isArray(content)) return { text: content ?? "", images: [] };
  return {
    text: content.flatMap((part) => part.text ?? []).join("\n"),
    images: content
      .flatMap((part) => part.source?.data ?? part.image_url?.url ?? part.image_url ?? [])
      .map((image) => image.replace(/^data:[^,]*,/, "")),
  };
}

export function readArguments(json: string): Call["input"] {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

export function readRole(role: string): SeenMessage["role"] {
  return role === "developer" ? "system" : (role as SeenMessage["role"]);
}
