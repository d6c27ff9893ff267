import type { Config } from "../config/config.ts";
import { wholeBody } from "../platform/input.ts";
import { VERSION } from "../platform/version.ts";
import type { JsonObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";
import { type Credential, credentialFor, keyOf } from "./credentials.ts";
import type { Endpoint } from "./endpoint.ts";
import { joinLogin } from "./spec.ts";
import { keyVariables, vendorOf } from "./vendors.ts";

/** For what a server says about itself and its models. */
export const MAX_LISTING_BYTES = 32_000_000;

const ANTHROPIC_VERSION = "2023-06-01";

/** The only way that a request reaches a provider. */
export class Server {
  /** Without the `/v1` that the chat wires end in. */
  readonly root: string;
  readonly host: string;
  /** Of the latest reply, for the rate limits that they state. */
  lastHeaders?: Headers;

  /** `candidate` is a key to try in place of the configured one. */
  constructor(
    readonly endpoint: Endpoint,
    readonly config: Config,
    private readonly candidate?: Credential,
  ) {
    this.root = endpoint.baseUrl.replace(/\/v1$/, "");
    this.host = new URL(endpoint.baseUrl).host;
  }

  /** Looked up at each use, so that a login or logout takes effect at once. */
  get credential(): Credential | undefined {
    return this.candidate ?? credentialFor(this.endpoint, this.config);
  }

  /** "Ollama at localhost:11434" */
  get label(): string {
    const { provider, vendor, kind } = this.endpoint;
    const known = vendorOf(kind === "ollama" ? kind : (vendor ?? provider));
    if (known && vendor) return known.label;
    // A hosted service's name at another address stands only for its wire format.
    return `${known?.keysAt ? "the server" : (known?.label ?? provider)} at ${this.host}`;
  }

  /** How to give this server a key. */
  get loginHint(): string {
    const { vendor, account } = this.endpoint;
    const login = `Run \`chanto login ${joinLogin(this.endpoint)}\``;
    const name = account ? undefined : keyVariables(vendor ?? "").at(-1);
    return name ? `${login}, or set ${name}.` : `${login}, or set CHANTO_API_KEY.`;
  }

  /** Whether a request could only be refused. */
  get lacksKey(): boolean {
    const { vendor, account } = this.endpoint;
    return Boolean(account ?? vendor) && !this.credential;
  }

  /** A POST if there is a body, else a GET. A function is called at the moment when its bytes are copied. */
  async fetch(
    url: string,
    signal: AbortSignal,
    body?: string | FormData | (() => Uint8Array<ArrayBuffer>),
  ): Promise<Response> {
    const headers = await this.headers(signal);
    // A form brings its own, which names its boundary.
    if (body instanceof FormData) delete headers["content-type"];
    return fetch(url, {
      method: body ? "POST" : "GET",
      headers,
      body: typeof body === "function" ? body() : body,
      signal,
      // A redirect or a proxy would carry the key, or a local conversation, to another host.
      redirect: "manual",
      proxy: this.endpoint.local ? false : undefined,
      // A local server may read a long prompt for longer than Bun's five minutes.
      timeout: false,
    });
  }

  /** Resolves to nothing if the server does not answer with JSON in time. */
  async peek<Shape>(url: string, timeoutMs: number, body?: JsonObject): Promise<Shape | undefined> {
    try {
      const response = await this.fetch(url, AbortSignal.timeout(timeoutMs), body && JSON.stringify(body));
      const text = await wholeBody(response, MAX_LISTING_BYTES, "The reply");
      return response.ok ? (JSON.parse(text) ?? undefined) : undefined;
    } catch {
      return undefined;
    }
  }

  private async headers(signal: AbortSignal): Promise<Record<string, string>> {
    const { credential } = this;
    if (!credential && this.lacksKey)
      throw new Failure(`There is no key for ${joinLogin(this.endpoint)}.`, { fix: this.loginHint });
    const anthropic = this.endpoint.kind === "anthropic";
    const headers: Record<string, string> = { "content-type": "application/json", "user-agent": `chanto/${VERSION}` };
    if (anthropic) headers["anthropic-version"] = ANTHROPIC_VERSION;
    const { betas = [] } = this.config.launch;
    if (anthropic && betas.length > 0) headers["anthropic-beta"] = betas.join(",");
    if (!credential) return headers;

    const key = await keyOf(credential, this.config, signal);
    if (!/^[\x20-\x7e]+$/.test(key)) {
      throw new Failure(`The key from ${credential.source} has characters that no key has.`, { fix: this.loginHint });
    }
    if (anthropic && !credential.bearer) headers["x-api-key"] = key;
    // A helper may print a key or a gateway's token.
    if (!anthropic || credential.bearer || credential.command) headers.authorization = `Bearer ${key}`;
    return headers;
  }
}
