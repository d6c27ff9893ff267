import { VERSION } from "../../platform/version.ts";

/** The outside world, as the web tools reach it. */
export interface Network {
  /** A host's addresses, in the order to try them. */
  resolve(hostname: string): Promise<string[]>;
  fetch(url: URL, init: BunFetchRequestInit): Promise<Response>;
}

export const USER_AGENT: string = `Mozilla/5.0 (compatible; Chanto/${VERSION})`;
const REQUEST_TIMEOUT_SECS = 30;

/** A service, so that a conversation's web tools share it. */
export function systemNetwork(): Network {
  return {
    async resolve(hostname) {
      const found = await Bun.dns.lookup(hostname, { backend: "system" });
      return [...new Set(found.sort((a, b) => a.family - b.family).map(({ address }) => address))];
    },
    fetch: (url, init) => fetch(url, init),
  };
}

export function withDeadline(signal: AbortSignal): AbortSignal {
  return AbortSignal.any([signal, AbortSignal.timeout(REQUEST_TIMEOUT_SECS * 1000)]);
}
