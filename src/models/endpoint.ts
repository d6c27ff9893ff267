import type { Config } from "../config/config.ts";
import type { WireKind } from "../config/schema/models.ts";
import { nearestName } from "../platform/suggest.ts";
import { Failure } from "../protocol/problem.ts";
import { isProvider, kindOfUrl, providerNames, providerOfSetting, type Spec } from "./spec.ts";
import { DEFAULT_PROVIDER_OF_KIND, HOSTED_PROVIDERS, VENDORS, type Vendor, vendorOf } from "./vendors.ts";

/** A provider's server. */
export interface Endpoint {
  provider: string;
  account?: string;
  kind: WireKind;
  /** Has no slash at its end. */
  baseUrl: string;
  local: boolean;
  /** The hosted service that this address belongs to, whatever the settings call it. */
  vendor?: string;
}

const PRIVATE_IPV4 = /^(0|10|127|192\.168|169\.254|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\./;
const PRIVATE_IPV6 = /^\[(::1?\]|f[cd][\da-f]{2}:|fe80:)/;
const PRIVATE_NAME = /^[^.]+$|\.(localhost|local|lan|home\.arpa|docker\.internal)$/;

export function isLocalHost(hostname: string): boolean {
  if (hostname.startsWith("[")) return PRIVATE_IPV6.test(hostname);
  return /^[\d.]+$/.test(hostname) ? PRIVATE_IPV4.test(hostname) : PRIVATE_NAME.test(hostname);
}

export function originOf(url: string): string {
  return new URL(url).origin;
}

export function variable(name: string, config: Config): string | undefined {
  return (config.settings.env[name] ?? process.env[name])?.trim() || undefined;
}

function checkedUrl(url: string, source: string): string {
  if (/^https?:\/\//.test(url) && URL.canParse(url)) return url;
  throw new Failure(`${source} is not an http or https address: ${url}`);
}

/** Ollama's own rule: a host with no scheme has port 11434. */
function ollamaUrl(host: string): string {
  if (host.includes("://")) return host;
  const address = host.startsWith(":") ? `localhost${host}` : host;
  return `http://${/:\d+(\/|$)/.test(address) ? address : `${address}:11434`}`;
}

/** A built-in provider's address, as its own environment variable may have moved it. */
export function vendorUrl(provider: string, config: Config): string | undefined {
  const anthropic = provider === "anthropic" && variable("ANTHROPIC_BASE_URL", config);
  if (anthropic) return checkedUrl(anthropic, "ANTHROPIC_BASE_URL");
  const ollama = provider === "ollama" && variable("OLLAMA_HOST", config);
  return ollama ? checkedUrl(ollamaUrl(ollama), "OLLAMA_HOST") : vendorOf(provider)?.baseUrl;
}

/** A provider's address, leaving the top-level `base_url` aside. */
export function ownUrl(provider: string, config: Config): string {
  const { base_url, kind = "ollama" } = config.settings.providers[provider] ?? {};
  return base_url ?? vendorUrl(provider, config) ?? ownUrl(DEFAULT_PROVIDER_OF_KIND[kind], config);
}

function checkProvider(provider: string, { settings }: Config): void {
  if (isProvider(provider, settings)) return;
  const names = providerNames(settings);
  const near = nearestName(provider, names);
  throw new Failure(`There is no provider "${provider}".`, {
    fix: near ? `Did you mean ${near}?` : `Use one of ${names.join(", ")}, or add [providers.${provider}].`,
  });
}

function urlOf({ provider, account, model }: Spec, config: Config): string {
  const { base_url, providers } = config.settings;
  if (base_url && providerOfSetting("base_url", config) === provider) return base_url;
  // "openai" is both a vendor and the wire format of most local servers.
  const meansWire =
    provider === "openai" && !account && !providers.openai && model && !VENDORS.openai?.owns?.test(model);
  return ownUrl(meansWire ? DEFAULT_PROVIDER_OF_KIND.openai : provider, config);
}

function kindOf(provider: string, url: string, vendor?: Vendor): WireKind {
  if (provider === "openai-responses") return provider;
  if (provider === "openai") return vendor?.kind === "openai-responses" ? vendor.kind : "openai";
  return vendorOf(provider)?.kind ?? vendor?.kind ?? kindOfUrl(url);
}

function vendorAt({ origin }: URL): string | undefined {
  return HOSTED_PROVIDERS.find((name) => `${VENDORS[name]?.baseUrl}/`.startsWith(`${origin}/`));
}

/** These wires put their own prefix in each path, so an address that has it too is cut short. */
const OWN_PREFIX: Partial<Record<WireKind, RegExp>> = { ollama: /\/(v1|api)$/, anthropic: /\/v1$/ };

/** `savedUrl` stands in for the address that the settings would give. */
export function endpointOf(spec: Spec, config: Config, savedUrl?: string): Endpoint {
  const { provider, account } = spec;
  checkProvider(provider, config);
  const url = new URL(savedUrl ?? urlOf(spec, config));
  const vendor = vendorAt(url);
  const given = url.href.replace(/\/+$/, "");
  const kind = config.settings.providers[provider]?.kind ?? kindOf(provider, given, vendorOf(vendor ?? ""));
  const baseUrl = given.replace(OWN_PREFIX[kind] ?? "", "");
  return { provider, account, kind, baseUrl, local: isLocalHost(url.hostname), vendor };
}
