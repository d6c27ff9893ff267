import type { Config, Layer } from "../config/config.ts";
import type { Settings } from "../config/schema.ts";
import { HOSTED_PROVIDERS, VENDORS, vendorOf } from "./vendors.ts";

/** `provider[@account]/model`, taken apart. */
export interface Spec {
  provider: string;
  account?: string;
  model: string;
}

/** The top-level settings that say where a bare model name goes. */
export type Defaults = Pick<Settings, "provider" | "base_url" | "model">;

export function providerNames(settings: Settings): string[] {
  return [...new Set([...Object.keys(VENDORS), ...Object.keys(settings.providers)])];
}

export function isProvider(name: string, settings: Settings): boolean {
  return vendorOf(name) !== undefined || Object.hasOwn(settings.providers, name);
}

/** Reads `provider` or `provider@account`. */
export function splitLogin(login: string): Omit<Spec, "model"> {
  const [provider = "", account] = login.split("@");
  return { provider, account };
}

export function joinLogin({ provider, account }: Omit<Spec, "model">): string {
  return account ? `${provider}@${account}` : provider;
}

function prefixed(text: string, settings: Settings): Spec | undefined {
  const slash = text.indexOf("/");
  const login = splitLogin(text.slice(0, slash));
  if (slash < 0 || !isProvider(login.provider, settings)) return undefined;
  return { ...login, model: text.slice(slash + 1) };
}

function ownerOf(model: string): string | undefined {
  return HOSTED_PROVIDERS.find((name) => VENDORS[name]?.owns?.test(model));
}

export function kindOfUrl(url: string): "openai" | "ollama" {
  return /\/v\d\w*(\/openai)?\/*$/.test(url) ? "openai" : "ollama";
}

/** `nearby` is the provider in use, which gets a bare name that nothing else claims. */
export function parseSpec(text: string, config: Config, nearby?: string): Spec {
  const named = prefixed(text, config.settings);
  if (named) return named;
  const owner = ownerOf(text);
  const { provider, base_url } = config.settings;
  const configured = provider ?? (base_url && providerOfSetting("base_url", config));
  const usual = owner ? (configured ?? owner) : (nearby ?? configured ?? "ollama");
  return { ...splitLogin(owner === "anthropic" ? owner : usual), model: text };
}

function lastSetting(key: string, { layers }: Config): number {
  return layers.findLastIndex(({ values }) => values[key] !== undefined);
}

function layerOf(key: string, config: Config): Layer | undefined {
  return config.layers[lastSetting(key, config)];
}

export function isFromLaunch(key: string, config: Config): boolean {
  const scope = layerOf(key, config)?.scope;
  return scope === "flags" || scope === "env";
}

/** The defaults that whoever wrote `key` had in view. A file's author knew nothing of later flags. */
export function defaultsBeside(key: string, config: Config): Defaults {
  if (isFromLaunch(key, config)) return config.settings;
  return Object.assign({}, ...config.layers.slice(0, lastSetting(key, config) + 1).map(({ values }) => values));
}

/** The provider that a top-level address or key was written for, if the settings beside it imply one. */
export function providerOfSetting(key: "base_url" | "api_key" | "api_key_helper", config: Config): string | undefined {
  const { provider, base_url, model = "" } = defaultsBeside(key, config);
  if (provider) return splitLogin(provider).provider;
  const named = prefixed(model, config.settings)?.provider;
  if (!base_url) return named ?? ownerOf(model);
  const together = isFromLaunch("base_url", config)
    ? isFromLaunch("model", config)
    : "model" in (layerOf("base_url", config)?.values ?? {});
  if (named && together) return named;
  return kindOfUrl(base_url) === "ollama" && ownerOf(model) === "anthropic" ? "anthropic" : kindOfUrl(base_url);
}

/** The model that the settings name. Its name is empty if they name only a server. */
export function configuredSpec(config: Config): Spec | undefined {
  const { model = "", provider, base_url } = config.settings;
  const server = provider ?? (base_url && providerOfSetting("base_url", config));
  if (!server) return model ? parseSpec(model, config) : undefined;

  const login = splitLogin(server);
  const named = prefixed(model, config.settings);
  const serverLayer = Math.max(lastSetting("provider", config), lastSetting("base_url", config));
  const modelLayer = lastSetting("model", config);
  if (modelLayer > serverLayer) return parseSpec(model, config);
  if (modelLayer < serverLayer) {
    const elsewhere = (named?.provider ?? ownerOf(model) ?? login.provider) !== login.provider;
    return { ...login, model: elsewhere ? "" : (named?.model ?? model) };
  }
  if (!named) return { ...login, model };
  // In `--provider groq --model openai/gpt-oss-120b`, "openai/" is part of the name.
  const makerPrefix = model.startsWith("openai/gpt-oss") && isFromLaunch("model", config);
  const foreign =
    named.provider !== login.provider && (isFromLaunch("provider", config) || vendorOf(login.provider)?.namespaced);
  return makerPrefix || foreign ? { ...login, model } : named;
}
