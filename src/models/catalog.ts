import type { Usage } from "../protocol/usage.ts";
import { VENDORS } from "./vendors.ts";

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Longer prompts are billed at other rates, so their cost is unknown. */
  upToTokens?: number;
}

/** What is known of a hosted model without asking. */
export interface Listing {
  window: number;
  price?: Price;
}

const MILLION = 1_000_000;
/** OpenAI's larger windows cost more beyond this size, so a conversation is compacted before it. */
const GPT_WINDOW = 272_000;

function claude(window: number, input: number, output: number, cacheRead = input / 10): Listing {
  return { window, price: { input, output, cacheRead, cacheWrite: input * 1.25 } };
}

function gpt(input: number, output: number, cacheWrite?: number): Listing {
  return { window: GPT_WINDOW, price: { input, output, cacheRead: input / 10, cacheWrite, upToTokens: GPT_WINDOW } };
}

/**
 * By provider. The first model is the one that a first run suggests, and each family's newest comes before its others.
 * Prices are from the vendors' own price lists; OpenRouter reports each request's cost itself.
 */
const PRICED: Record<string, Record<string, Listing>> = {
  anthropic: {
    "claude-opus-5-5": claude(MILLION, 4, 20, 0.2),
    "claude-sonnet-5": claude(MILLION, 2, 10),
    "claude-haiku-4-5": claude(200_000, 1, 5),
    "claude-fable-5-1": claude(MILLION, 10, 50, 0.25),
    "claude-fable-5": claude(MILLION, 10, 50),
    "claude-opus-5": claude(MILLION, 5, 25),
    "claude-opus-4-8": claude(MILLION, 5, 25),
    "claude-opus-4-7": claude(MILLION, 5, 25),
    "claude-opus-4-6": claude(MILLION, 5, 25),
    "claude-opus-4-5": claude(200_000, 5, 25),
    "claude-sonnet-4-6": claude(MILLION, 3, 15),
    "claude-sonnet-4-5": claude(200_000, 3, 15),
  },
  openai: {
    "gpt-5.6-terra": gpt(2, 12, 2.5),
    "gpt-5.6-sol": gpt(4, 20, 5),
    "gpt-5.6-luna": gpt(0.2, 1.2, 0.25),
    "gpt-6-astra": { window: GPT_WINDOW },
    "gpt-5.5": gpt(5, 30),
    "gpt-5.4": gpt(2.5, 15),
    "gpt-5.4-mini": gpt(0.75, 4.5),
    "gpt-5.2": gpt(1.75, 14),
    "gpt-5.1": gpt(1.25, 10),
    "gpt-5": gpt(1.25, 10),
    "gpt-5-mini": gpt(0.25, 2),
  },
};

/** For models that are not listed. */
const FAMILY_WINDOWS: [RegExp, number][] = [
  [/(^|\/)claude-/, 200_000],
  [/(^|\/)gpt-[5-9]/, GPT_WINDOW],
  [/(^|\/)gemini-/, 1_048_576],
];

const SNAPSHOT_DATE = /-(\d{8}|\d{4}-\d\d-\d\d)$/;

function listingsOf(provider: string): Record<string, Listing> {
  return PRICED[provider] ?? VENDORS[provider]?.models ?? {};
}

export function listingOf(provider: string, model: string): Listing | undefined {
  const window = FAMILY_WINDOWS.find(([family]) => family.test(model))?.[1];
  return listingsOf(provider)[model.replace(SNAPSHOT_DATE, "")] ?? (window ? { window } : undefined);
}

export function listedModels(provider: string): string[] {
  return Object.keys(listingsOf(provider));
}

/** Claude Code's `sonnet`, `opus` and `haiku` name the newest listed model of each family. */
export function expandAlias(model: string): string {
  const name = model.replace(/\[1m\]$/i, "");
  const family = name.toLowerCase();
  return listedModels("anthropic").find((known) => known.startsWith(`claude-${family}-`)) ?? name;
}

export function costOf({ input, output, cacheRead, cacheWrite }: Usage, price?: Price): number | undefined {
  if (!price || input + cacheRead + cacheWrite > (price.upToTokens ?? Number.POSITIVE_INFINITY)) return undefined;
  const cached = cacheRead * (price.cacheRead ?? price.input) + cacheWrite * (price.cacheWrite ?? price.input);
  return (input * price.input + output * price.output + cached) / 1e6;
}
