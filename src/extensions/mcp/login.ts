import {
  type AuthOptions,
  auth,
  computeScopeUnion,
  discoverOAuthServerInfo,
  IssuerMismatchError,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
} from "@modelcontextprotocol/client";
import { waitFor } from "../../platform/process.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Remote } from "./http.ts";
import { clientMetadata, SILENT } from "./oauth.ts";

const LOGIN_MS = 300_000;

/**
 * Takes the user to `url`. Where their browser cannot reach this machine, it may resolve to the address that the
 * browser ended at. `signal` aborts once the login needs it no more.
 */
export type Visit = (url: URL, signal: AbortSignal) => Promise<string | undefined>;

/** The authorization code flow with PKCE. An earlier login stays until this one has succeeded. */
export async function logIn(remote: Remote, visit: Visit, interrupt: AbortSignal): Promise<void> {
  const { server, logins, challenge } = remote;
  const { oauth } = server;
  const state = crypto.randomUUID();
  const answer = Promise.withResolvers<URLSearchParams>();
  const over = new AbortController();
  const signal = AbortSignal.any([interrupt, over.signal, AbortSignal.timeout(LOGIN_MS)]);
  const accepts = (address: string): boolean => {
    const query = URL.parse(address.trim())?.searchParams;
    if (query?.get("state") === state) answer.resolve(query);
    return query?.get("state") === state;
  };
  const listener = Bun.serve({
    hostname: "127.0.0.1",
    port: oauth.callback_port ?? 0,
    fetch: ({ url }) =>
      accepts(url)
        ? new Response("You can close this tab and go back to Chanto.")
        : new Response("This is not the login that Chanto is waiting for.", { status: 400 }),
  });
  // A fixed port belongs to a client that was registered by hand, and Claude Code's are registered for this name.
  const redirectUrl = `http://${oauth.callback_port ? "localhost" : "127.0.0.1"}:${listener.port}/callback`;

  const { client_id, client_secret } = oauth;
  let client: StoredOAuthClientInformation | undefined = client_id ? { client_id, client_secret } : undefined;
  let discovery: OAuthDiscoveryState | undefined;
  let verifier = "";
  let asked: string | undefined;
  const provider: OAuthClientProvider = {
    sdkLogger: SILENT,
    redirectUrl,
    clientMetadata: clientMetadata(server, redirectUrl),
    clientMetadataUrl: oauth.client_metadata_url,
    state: () => state,
    clientInformation: () => client,
    saveClientInformation(registered) {
      client = registered;
    },
    discoveryState: () => discovery,
    saveDiscoveryState(found) {
      discovery = found;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(made) {
      verifier = made;
    },
    tokens: () => undefined,
    saveTokens: (tokens) => logins.save({ client, discovery, tokens: { scope: asked, ...tokens } }),
    redirectToAuthorization(url) {
      if (!/^https?:$/.test(url.protocol)) throw new Failure("its login page is not a web address");
      asked = url.searchParams.get("scope") ?? undefined;
      visit(url, signal).then((pasted) => {
        if (pasted !== undefined && !accepts(pasted)) answer.reject(new Failure("that address is not from this login"));
      }, answer.reject);
    },
  };
  const { tokens, scope: wanted } = logins.saved;
  const options: AuthOptions = {
    serverUrl: server.url,
    resourceMetadataUrl: challenge?.resourceMetadataUrl,
    scope: computeScopeUnion(oauth.scopes, tokens?.scope, wanted, challenge?.scope),
    fetchFn: (url, init) => remote.fetch(url, { ...init, signal }),
  };

  try {
    await auth(provider, options).catch(async (error: unknown) => {
      discovery = error instanceof IssuerMismatchError ? await ownAuthorizer(options) : undefined;
      if (!discovery) throw error;
      await auth(provider, options);
    });
    if ((await waitFor(answer.promise, undefined, signal)) !== "done") throw new Failure("the login was not finished");
    const query = await answer.promise;
    const authorizationCode = query.get("code");
    if (!authorizationCode)
      throw new Failure(`it was refused: ${oneLine(query.get("error_description") ?? query.get("error") ?? "", 200)}`);
    await auth(provider, { ...options, authorizationCode, iss: query.get("iss") ?? undefined });
  } finally {
    over.abort();
    void listener.stop();
  }
}

/** Under the protocol's 2025-03-26 revision a server is its own authorizer, and may name a path of its own as issuer. */
async function ownAuthorizer({ serverUrl, ...options }: AuthOptions): Promise<OAuthDiscoveryState | undefined> {
  const found = await discoverOAuthServerInfo(serverUrl, { ...options, skipIssuerMetadataValidation: true });
  const issuer = URL.parse(found.authorizationServerMetadata?.issuer ?? "");
  return !found.resourceMetadata && issuer?.origin === new URL(serverUrl).origin ? found : undefined;
}
