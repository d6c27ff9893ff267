import { plural } from "../../platform/text.ts";
import { promptTokens, type Spend } from "../../protocol/usage.ts";
import type { View } from "../../protocol/view.ts";
import { percent, tokenCount } from "../../view/format.ts";
import { costText } from "../../view/money.ts";

const BAR_COLUMNS = 16;

export const allTokens = (spend: Spend): number => promptTokens(spend) + spend.output;

/** Anything above zero shows. */
export function bar(value: number, most: number): string {
  return "■".repeat(value > 0 ? Math.max(1, Math.round((BAR_COLUMNS * value) / most)) : 0);
}

/** A name, then figures. A column without a heading holds bars. */
export function figures(columns: string[], rows: string[][], title?: string): View {
  const align = columns.map((heading, index) => (index > 0 && heading ? "right" : "left"));
  return { kind: "table", title, columns, rows, align };
}

/** "12 requests · 480k tokens in (91% cached) · 6.2k out" */
export function usageLine(spend: Spend): string {
  const sent = promptTokens(spend);
  const cached = spend.cacheRead > 0 ? ` (${percent(spend.cacheRead, sent)} cached)` : "";
  return `${plural(spend.requests, "request")} · ${tokenCount(sent)} tokens in${cached} · ${tokenCount(spend.output)} out`;
}

/** Dearest first. */
export function spendTable(heading: string, spends: Iterable<[name: string, spend: Spend]>): View {
  const rows = [...spends]
    .toSorted(([, a], [, b]) => b.costUsd - a.costUsd || allTokens(b) - allTokens(a))
    .map(([name, spend]) => [
      name,
      String(spend.requests),
      tokenCount(promptTokens(spend)),
      percent(spend.cacheRead, promptTokens(spend)),
      tokenCount(spend.output),
      costText(spend),
    ]);
  return figures([heading, "Requests", "In", "Cached", "Out", "Cost"], rows);
}

/** How to turn "unknown" into a figure, if any cost is. */
export function unpricedNote(byModel: Iterable<[model: string, spend: Spend]>): View[] {
  const [model] = [...byModel].find(([, { priceUnknown }]) => priceUnknown) ?? [];
  const text = `To price future requests, add [pricing."${model}"] to config.toml.`;
  return model ? [{ kind: "text", text, tone: "dim" }] : [];
}
