import { rmSync } from "node:fs";
import { join } from "node:path";
import {
  ClientCredentialsProvider,
  CrossAppAccessProvider,
  computeScopeUnion,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  PrivateKeyJwtProvider,
  requestJwtAuthorizationGrant,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { readTable } from "../../config/read.ts";
import { replaceFile } from "../../config/write.ts";
import { chantoHome } from "../../platform/paths.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Definition } from "./definition.ts";

/** The library would write its warnings over the screen. */
export const SILENT = { debug() {}, warn() {} };

interface Saved {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  /** Who gave the tokens, and so who alone may renew them. */
  discovery?: OAuthDiscoveryState;
  /** What the server has asked for since the last login. */
  scope?: string;
}

/** One server's login, in a private file. It is tied to the address, so another server of that name never gets it. */
export class Logins {
  private readonly file: string;

  constructor(name: string, url: string) {
    const key = Bun.SHA256.hash(JSON.stringify([name, url]), "hex").slice(0, 32);
    this.file = join(chantoHome(), "mcp-auth", `${key}.json`);
  }

  /** Read afresh, since another session may have renewed the tokens. A damaged file is no login. */
  get saved(): Saved {
    try {
      return readTable(this.file) ?? {};
    } catch {
      return {};
    }
  }

  save(change: Saved): void {
    replaceFile(this.file, `${JSON.stringify({ ...this.saved, ...change })}\n`);
  }

  want(scope: string | undefined): void {
    this.save({ scope: computeScopeUnion(this.saved.scope, scope) });
  }

  forget(): void {
    rmSync(this.file, { force: true });
  }
}

export function clientMetadata({ oauth }: Definition, redirectUrl: string): OAuthClientMetadata {
  return {
    client_name: "Chanto",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: oauth.client_secret ? undefined : "none",
    scope: oauth.scopes,
  };
}

export function needsNoUser({ oauth }: Definition): boolean {
  return oauth.grant === "client_credentials" || oauth.identity_provider !== undefined;
}

/** Gets and renews tokens with nobody there. It never registers a client or opens a browser. */
export function standingProvider(server: Definition, logins: Logins): OAuthClientProvider | undefined {
  if (needsNoUser(server)) return machineProvider(server);
  if (!logins.saved.tokens) return undefined;
  const refuse = (): never => {
    throw new UnauthorizedError("the login has expired");
  };
  // Never visited, but without one the library takes this for a machine's grant.
  const redirectUrl = "http://127.0.0.1/callback";
  return {
    sdkLogger: SILENT,
    redirectUrl,
    clientMetadata: clientMetadata(server, redirectUrl),
    clientInformation: () => logins.saved.client ?? refuse(),
    discoveryState: () => logins.saved.discovery,
    tokens: () => logins.saved.tokens,
    saveTokens: (tokens) => logins.save({ tokens }),
    saveCodeVerifier: refuse,
    codeVerifier: refuse,
    redirectToAuthorization: refuse,
  };
}

function machineProvider({ oauth }: Definition): OAuthClientProvider {
  const { client_id: clientId, client_secret: clientSecret, private_key: privateKey, identity_provider: idp } = oauth;
  const common = { clientName: "Chanto", scope: oauth.scopes, logger: SILENT };
  if (clientId && privateKey)
    return new PrivateKeyJwtProvider({ ...common, clientId, privateKey, algorithm: oauth.algorithm });
  if (!clientId || !clientSecret)
    throw new Failure("its oauth table needs a client_id, and a client_secret or private_key");
  if (!idp) return new ClientCredentialsProvider({ ...common, clientId, clientSecret });
  return new CrossAppAccessProvider({
    ...common,
    clientId,
    clientSecret,
    async assertion({ authorizationServerUrl: audience, resourceUrl: resource, scope }) {
      const identity = { tokenEndpoint: idp.token_url, clientId: idp.client_id, idToken: idp.id_token };
      return (await requestJwtAuthorizationGrant({ ...identity, audience, resource, scope })).jwtAuthGrant;
    },
  });
}
