import type { Usage } from "../protocol/usage.ts";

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
  maxOutput?: number;
  price?: Price;
}

const claude = (window: number, maxOutput: number, input: number, output: number): Listing => ({
  window,
  maxOutput,
  price: { input, output, cacheRead: input / 10, cacheWrite: input * 1.25 },
});

/** By provider. A provider's first model is the one that a first run suggests. */
export const CATALOG: Record<string, Record<string, Listing>> = {
  anthropic: {
    "claude-sonnet-4-6": claude(1_000_000, 64_000, 3, 15),
    "claude-opus-4-6": claude(1_000_000, 128_000, 5, 25),
    "claude-haiku-4-5": claude(200_000, 64_000, 1, 5),
  },
};

const SNAPSHOT_DATE = /-(\d{8}|\d{4}-\d\d-\d\d)$/;

export function listingOf(provider: string, model: string): Listing | undefined {
  return CATALOG[provider]?.[model.replace(SNAPSHOT_DATE, "")];
}

/** Claude Code's `sonnet`, `opus` and `haiku` name the newest model of each family. */
export function expandAlias(model: string): string {
  const name = model.replace(/\[1m\]$/i, "");
  const family = name.toLowerCase();
  return Object.keys(CATALOG.anthropic ?? {}).find((known) => known.startsWith(`claude-${family}-`)) ?? name;
}

export function costOf({ input, output, cacheRead, cacheWrite }: Usage, price?: Price): number | undefined {
  if (!price || input + cacheRead + cacheWrite > (price.upToTokens ?? Number.POSITIVE_INFINITY)) return undefined;
  const cached = cacheRead * (price.cacheRead ?? price.input) + cacheWrite * (price.cacheWrite ?? price.input);
  return (input * price.input + output * price.output + cached) / 1e6;
}
