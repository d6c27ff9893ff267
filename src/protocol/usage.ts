export interface Usage {
  /** Prompt tokens that were neither read from nor written to a cache. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** Absent when the price is unknown. Local models cost 0. */
  costUsd?: number;
  /** The server reported no counts. */
  estimated?: boolean;
}

export interface ChargedRequest {
  model: string;
  usage: Usage;
}

/** What a conversation's request began with. A change to any of it can cost the server's cache. */
export interface Setup {
  /** Digests. */
  system: number;
  tools: number;
  think: boolean;
  effort?: string;
}

/** A request as this machine recorded it. */
export interface BookedRequest extends ChargedRequest {
  /** When it was answered; 0 for one that was made elsewhere. */
  time: number;
  /** The type of the subagent that made it. */
  agent?: string;
  /** Absent for a request with a prompt of its own, such as a classifier's. */
  setup?: Setup;
}

/** Usage added up over requests. */
export interface Spend {
  requests: number;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** Covers only the requests whose price is known. */
  costUsd: number;
  priceUnknown: boolean;
}

export const NO_SPEND: Spend = {
  requests: 0,
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  costUsd: 0,
  priceUnknown: false,
};

export function spendOf({ input, output, cacheRead, cacheWrite, costUsd }: Usage): Spend {
  return {
    requests: 1,
    input,
    output,
    cacheRead,
    cacheWrite,
    costUsd: costUsd ?? 0,
    priceUnknown: costUsd === undefined,
  };
}

export function addSpend(a: Spend, b: Spend): Spend {
  return {
    requests: a.requests + b.requests,
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    costUsd: a.costUsd + b.costUsd,
    priceUnknown: a.priceUnknown || b.priceUnknown,
  };
}

export function totalSpend(byModel: Record<string, Spend>): Spend {
  return Object.values(byModel).reduce(addSpend, NO_SPEND);
}

export function promptTokens(usage: Usage | Spend): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}
