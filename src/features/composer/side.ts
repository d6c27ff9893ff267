import type { Turn } from "../../agent/turn.ts";

/** A conversation's requests that no turn asked for. */
export interface SideRequests extends AsyncDisposable {
  /** The models that have read this conversation, or are reading it. */
  readonly warmed: Set<string>;
  warming?: AbortController;
  suggesting?: Turn;
  /** Settles the warming request before a real one leaves. */
  handOver?(turn: Turn): Promise<void>;
}

export function sideRequests(): SideRequests {
  return {
    warmed: new Set(),
    async [Symbol.asyncDispose](): Promise<void> {
      this.warming?.abort();
      this.suggesting?.interrupt();
    },
  };
}
