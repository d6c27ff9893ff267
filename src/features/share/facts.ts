import type { Portable } from "../../protocol/portable.ts";
import { addSpend, NO_SPEND, promptTokens, type Spend, spendOf } from "../../protocol/usage.ts";
import { tokenCount } from "../../view/format.ts";
import { dollars } from "../../view/money.ts";

/** What stands under a transcript's title. */
export function factsOf({ time, entries, requests }: Portable): [name: string, value: string][] {
  const models = new Set(entries.flatMap((entry) => (entry.kind === "assistant" ? entry.model : [])));
  const spend = requests.reduce((sum, { usage }) => addSpend(sum, spendOf(usage)), NO_SPEND);
  const tokens = `${tokenCount(promptTokens(spend))} in, ${tokenCount(spend.output)} out`;
  return [
    ["Date", new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium" })],
    [models.size > 1 ? "Models" : "Model", [...models].join(", ") || "None"],
    ["Tokens", spend.requests > 0 ? tokens : "Unavailable"],
    ["Cost", costOf(spend)],
  ];
}

function costOf({ requests, costUsd, priceUnknown }: Spend): string {
  if (requests === 0 || (priceUnknown && costUsd === 0)) return "Unavailable";
  return `${priceUnknown ? "At least " : ""}${dollars(costUsd)}`;
}
