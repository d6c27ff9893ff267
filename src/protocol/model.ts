import type { ReplyBlock } from "./content.ts";
import type { Message } from "./entry.ts";
import type { JsonObject } from "./json.ts";
import type { Problem } from "./problem.ts";
import type { Usage } from "./usage.ts";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max", "ultra"] as const;
export type Effort = (typeof EFFORTS)[number];

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: JsonObject;
}

/** Tool specs and messages keep their identity between requests, so a wire can serialize each once. */
export interface ModelRequest {
  system: string;
  tools: readonly ToolSpec[];
  messages: readonly Message[];
  think: boolean;
  effort?: Effort;
  maxOutputTokens?: number;
  /** Lets a hosted service route a conversation to the machine that caches it. */
  cacheKey?: string;
}

export type ModelFailureKind =
  /** No connection could be made. */
  | "unreachable"
  /** The stream went silent. */
  | "timeout"
  /** The stream ended before its end mark. */
  | "cut"
  /** A 5xx status, or "overloaded". */
  | "server"
  | "rate-limit"
  /** Billing, or a spent quota. */
  | "quota"
  /** The prompt does not fit the window. */
  | "overflow"
  /** The server could not parse the model's tool call. */
  | "slip"
  | "not-found"
  /** Any other refusal: bad key, bad request. Sending it again cannot help. */
  | "rejected";

export interface ModelFailure extends Problem {
  kind: ModelFailureKind;
  status?: number;
  retryAfterMs?: number;
}

export interface Reply {
  content: ReplyBlock[];
  stop: "end" | "length";
  usage: Usage;
}

export type ModelEvent =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  /** More of a call's JSON arguments. `index` counts the reply's calls. */
  | { type: "call-delta"; index: number; id: string; name: string; json: string }
  /** The server is still reading the prompt. */
  | { type: "prefill"; done: number; total: number }
  | { type: "warning"; text: string }
  | { type: "done"; reply: Reply }
  | { type: "failed"; failure: ModelFailure };

export interface Model {
  /** `provider/model`. */
  readonly spec: string;
  readonly provider: string;
  readonly name: string;
  /** Served from this machine or its private network. */
  readonly local: boolean;
  /** The context size in tokens. Asks a local server once, learns from overflow errors, and never rejects. */
  window(): Promise<number>;
  /**
   * One attempt, ending in `done` or `failed`. It never throws; an abort ends it with neither.
   * `onUnfinished` gets the usage of a reply that began and was never `done`, since it is paid for too.
   */
  stream(request: ModelRequest, signal: AbortSignal, onUnfinished?: (usage: Usage) => void): AsyncIterable<ModelEvent>;
}

/** Which model a conversation uses, and how. */
export interface ModelChoice {
  model?: Model;
  fallbacks: Model[];
  think: boolean;
  effort?: Effort;
}
