import { chanto } from "./agents.ts";
import type { Row } from "./workload.ts";

export interface Result extends Row {
  /** Medians, by agent. An agent whose run failed has none. */
  figures: Map<string, number>;
}

function format(value: number | undefined): string {
  if (value === undefined) return "–";
  return value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 2 : value < 100 ? 1 : 0 });
}

function cells({ label, target, figures }: Result, agents: string[]): string[] {
  const own = figures.get(chanto.name);
  const peers = [...figures].flatMap(([name, value]) => (name === chanto.name ? [] : value));
  const best = peers.length > 0 ? Math.min(...peers) : undefined;
  const limit = "atMost" in target ? target.atMost : best && best * target.times;
  return [
    label,
    ...agents.map((name) => format(figures.get(name))),
    own !== undefined && best ? `${format(own / best)}×` : "–",
    "atMost" in target ? `≤ ${target.atMost}` : `${target.times}×`,
    own === undefined || limit === undefined ? "–" : own <= limit ? "met" : "**missed**",
  ];
}

export function markdownTable(results: Result[], agents: string[]): string {
  const header = ["Workload", ...agents, "To best peer", "Target", "Result"];
  const lines = [header, header.map(() => "---"), ...results.map((result) => cells(result, agents))];
  return lines.map((line) => `| ${line.join(" | ")} |`).join("\n");
}
