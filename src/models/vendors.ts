import type { WireKind } from "../config/schema/models.ts";
import type { Quirks } from "./quirks.ts";

/** A provider that needs no configuration. */
export interface Vendor {
  label: string;
  kind: WireKind;
  baseUrl: string;
  /** Where a key is made. Only hosted services have one. */
  keysAt?: string;
  /** For a hosted service with no price list in `catalog.ts`. A first run offers the first. */
  models?: Record<string, { window: number }>;
  /** Model names that mean this vendor when no provider is named. */
  owns?: RegExp;
  /** Its model names have a maker's prefix, such as "openai/", which is not a provider. */
  namespaced?: boolean;
  /** How to start a local server. */
  start?: string;
  quirks?: Partial<Quirks>;
}

const hosted = (label: string, baseUrl: string, keysAt: string, more?: Partial<Vendor>): Vendor => ({
  label,
  kind: "openai",
  baseUrl,
  keysAt,
  ...more,
});

/** Hosted services come in the order in which a first run offers them. */
export const VENDORS: Record<string, Vendor> = {
  anthropic: hosted("Anthropic", "https://api.anthropic.com", "https://platform.claude.com/settings/keys", {
    kind: "anthropic",
    owns: /^(claude-|(sonnet|opus|haiku|fable)(\[1m\])?$)/i,
  }),
  openai: hosted("OpenAI", "https://api.openai.com/v1", "https://platform.openai.com/api-keys", {
    kind: "openai-responses",
    owns: /^(gpt-\d|chatgpt-|codex-|o\d(-|$))/i,
  }),
  openrouter: hosted("OpenRouter", "https://openrouter.ai/api/v1", "https://openrouter.ai/keys", {
    models: { "anthropic/claude-sonnet-5": { window: 1_000_000 } },
    namespaced: true,
  }),
  gemini: hosted(
    "Google Gemini",
    "https://generativelanguage.googleapis.com/v1beta/openai",
    "https://aistudio.google.com/apikey",
    {
      models: { "gemini-flash-latest": { window: 1_048_576 } },
      owns: /^gemini-[^:]+$/i,
      quirks: { signedCalls: true },
    },
  ),
  deepseek: hosted("DeepSeek", "https://api.deepseek.com", "https://platform.deepseek.com/api_keys", {
    models: { "deepseek-v4-pro": { window: 1_000_000 } },
    quirks: { reasoningRequired: true },
  }),
  xai: hosted("xAI", "https://api.x.ai/v1", "https://console.x.ai", {
    models: { "grok-4.3": { window: 1_000_000 } },
  }),
  mistral: hosted("Mistral", "https://api.mistral.ai/v1", "https://console.mistral.ai/api-keys", {
    models: { "mistral-medium-latest": { window: 262_144 } },
    quirks: { shortIds: true, strictRoles: true, omit: ["stream_options"] },
  }),
  groq: hosted("Groq", "https://api.groq.com/openai/v1", "https://console.groq.com/keys", {
    models: { "openai/gpt-oss-120b": { window: 131_072 } },
    namespaced: true,
    quirks: { omit: ["reasoning_content"] },
  }),
  cerebras: hosted("Cerebras", "https://api.cerebras.ai/v1", "https://cloud.cerebras.ai", {
    models: { "gpt-oss-120b": { window: 131_072 } },
  }),
  together: hosted("Together", "https://api.together.xyz/v1", "https://api.together.ai/settings/api-keys", {
    models: { "openai/gpt-oss-120b": { window: 131_072 } },
    namespaced: true,
  }),
  fireworks: hosted("Fireworks", "https://api.fireworks.ai/inference/v1", "https://app.fireworks.ai", {
    models: { "accounts/fireworks/models/gpt-oss-120b": { window: 131_072 } },
  }),
  moonshot: hosted("Moonshot", "https://api.moonshot.ai/v1", "https://platform.moonshot.ai", {
    models: { "kimi-k2.6": { window: 262_144 } },
    quirks: { reasoningRequired: true },
  }),
  ollama: { label: "Ollama", kind: "ollama", baseUrl: "http://localhost:11434", start: "ollama serve" },
  lmstudio: { label: "LM Studio", kind: "openai", baseUrl: "http://localhost:1234/v1", start: "lms server start" },
  llamacpp: { label: "llama.cpp", kind: "openai", baseUrl: "http://localhost:8080/v1", start: "llama-server" },
};

export const HOSTED_PROVIDERS = Object.keys(VENDORS).filter((name) => VENDORS[name]?.keysAt);

/** Where each wire format is served when no address is given. */
export const DEFAULT_PROVIDER_OF_KIND: Record<WireKind, string> = {
  ollama: "ollama",
  openai: "llamacpp",
  anthropic: "anthropic",
  "openai-responses": "openai",
};

export function vendorOf(provider: string): Vendor | undefined {
  const name = provider === "openai-responses" ? "openai" : provider;
  return Object.hasOwn(VENDORS, name) ? VENDORS[name] : undefined;
}

export function keyVariables(provider: string): string[] {
  if (provider === "anthropic") return ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"];
  if (provider === "openai-responses") return ["OPENAI_API_KEY"];
  return vendorOf(provider)?.keysAt ? [`${provider.toUpperCase()}_API_KEY`] : [];
}

/** A local Ollama passes these models' requests on to its maker's servers. */
export function isOllamaCloud(model: string): boolean {
  return /:(.*-)?cloud$/.test(model);
}
