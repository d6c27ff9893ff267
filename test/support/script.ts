/** What a scripted model does, in terms that hold on every wire. */

export type WireName = "ollama" | "chat" | "responses" | "messages";

export interface Call {
  name: string;
  /** A string is sent as it is, so it can be broken JSON. */
  input: Record<string, unknown> | string;
  id?: string;
}

export interface TokenCounts {
  /** The whole prompt, `cached` included. */
  input: number;
  output: number;
  cached?: number;
}

export interface Timing {
  /** Before the first byte. */
  delayMs?: number;
  /** Between two chunks. */
  paceMs?: number;
  /** Ends badly after the content: hangs, resets the connection, or closes it with no closing frames. */
  end?: "stall" | "cut" | "close";
}

export interface Reply extends Timing {
  text?: string;
  reasoning?: string;
  calls?: Call[];
  /** Estimated from the sizes when absent. `null` reports none. */
  usage?: TokenCounts | null;
  /** The reply ran into the output limit. */
  truncated?: boolean;
  /** Characters in each delta; everything in one when absent. */
  chunkChars?: number;
  /** An error inside the stream, after the content. */
  error?: string;
}

export interface HttpFailure {
  status: number;
  headers?: Record<string, string>;
  /** Sent as it is (an object as JSON). Without it, `message` goes out in the wire's own error shape. */
  body?: string | object;
  message?: string;
  delayMs?: number;
}

export interface RawReply extends Timing {
  /** Each is written on its own, unchanged. */
  raw: (string | Uint8Array)[];
}

/** A string is a text reply. A function may wait, which holds the reply back. */
export type Step = string | Reply | HttpFailure | RawReply | ((request: ModelRequest) => Step | Promise<Step>);

export function call(name: string, input: Call["input"] = {}): Reply {
  return { calls: [{ name, input }] };
}

/** Several calls in one reply. */
export function calls(...list: [name: string, input: Call["input"]][]): Reply {
  return { calls: list.map(([name, input]) => ({ name, input })) };
}

export function stallAfter(text = ""): Reply {
  return { text, end: "stall" };
}

export function cutAfter(text = ""): Reply {
  return { text, end: "cut" };
}

export function fail(status: number, message = "Scripted failure", headers?: Record<string, string>): HttpFailure {
  return { status, message, headers };
}

/** Server-sent events, for a `raw` step. Objects become JSON, and one with a `type` gets it as its event name. */
export function sse(...events: (string | object)[]): string[] {
  return events.map((event) => {
    if (typeof event === "string") return `data: ${event}\n\n`;
    return `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  });
}

/** Lines of JSON, for a `raw` step. */
export function ndjson(...lines: object[]): string[] {
  return lines.map((line) => `${JSON.stringify(line)}\n`);
}

export interface SeenMessage {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  /** The base64 data of each image. */
  images: string[];
  reasoning?: string;
  /** `input` stays a string where it was not valid JSON. */
  calls?: Call[];
  /** On a tool result. */
  callId?: string;
  isError?: boolean;
}

// biome-ignore lint/suspicious/noExplicitAny: tests reach into whatever JSON the client sent
export type Body = any;

export interface ModelRequest {
  wire: WireName;
  path: string;
  headers: Headers;
  raw: string;
  body: Body;
  model: string;
  /** The names of the tools on offer. */
  tools: string[];
  system: string;
  /** Everything but the system text, with each tool result as a message of its own. */
  messages: SeenMessage[];
  /** The tool results in the whole history. */
  results: SeenMessage[];
  /** The text of the latest tool result; "" if there is none. */
  lastResult: string;
  /** All that was said as the user, reminders included. */
  userText: string;
  /** The prompt's size, at four characters a token. */
  tokens: number;
  /** Why the server turned it down without using a step. */
  refused?: string;
  /** By `performance.now()`. */
  receivedAt: number;
  answeredAt?: number;
  /** Aborts when the client hangs up. */
  signal: AbortSignal;
}
