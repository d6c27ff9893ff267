import {
  extractWWWAuthenticateParams,
  type FetchLike,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import type { Definition } from "./definition.ts";
import { limited } from "./limit.ts";
import { Logins, needsNoUser, standingProvider } from "./oauth.ts";

export type Challenge = ReturnType<typeof extractWWWAuthenticateParams>;

/** A server at an address, and what it last said about logging in. */
export class Remote {
  readonly logins: Logins;
  /** Set while the server turns requests down for want of a login or a scope. */
  challenge?: Challenge;

  constructor(
    name: string,
    readonly server: Definition,
  ) {
    this.logins = new Logins(name, server.url);
  }

  transport(kind: "http" | "sse"): Transport {
    const url = new URL(this.server.url);
    const options = { authProvider: standingProvider(this.server, this.logins), fetch: this.fetch };
    this.challenge = undefined;
    return kind === "sse"
      ? new SSEClientTransport(url, options)
      : new StreamableHTTPClientTransport(url, { ...options, onInsufficientScope: "throw" });
  }

  /** The user's headers go to the server alone, never to an authorization server elsewhere. */
  readonly fetch: FetchLike = async (url, init) => {
    const [target, own] = [new URL(url), new URL(this.server.url)];
    const headers = new Headers(init?.headers);
    if (target.origin === own.origin)
      for (const [name, value] of Object.entries(this.server.headers))
        if (value && !headers.has(name)) headers.set(name, value);
    // Bun would otherwise end a stream that is quiet for five minutes.
    const response = limited(await fetch(url, { ...init, headers, timeout: false } as RequestInit));
    if (needsNoUser(this.server)) return response;
    const challenge = extractWWWAuthenticateParams(response);
    const needsScope = response.status === 403 && challenge.error === "insufficient_scope";
    if (needsScope) this.logins.want(challenge.scope);
    if (needsScope || (response.status === 401 && target.origin === own.origin)) this.challenge ??= challenge;
    else if (response.ok && target.href === own.href) this.challenge = undefined;
    return response;
  };
}
