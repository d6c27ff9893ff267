import type { Spend } from "../protocol/usage.ts";

/** $12.30, $0.42, $0.0031. An amount above zero never reads as zero. */
export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** What is known of a cost. */
export function costText({ costUsd, priceUnknown }: Pick<Spend, "costUsd" | "priceUnknown">): string {
  if (!priceUnknown) return dollars(costUsd);
  return costUsd > 0 ? `${dollars(costUsd)} + unknown` : "unknown";
}
