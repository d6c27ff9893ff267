import type { Agent } from "../../agent/agent.ts";
import { MINUTE_MS } from "../../platform/clock.ts";
import { textOf } from "../../protocol/content.ts";
import type { ResultMessage } from "../../protocol/entry.ts";
import { percent, tokenCount } from "../../view/format.ts";
import { dollars } from "../../view/money.ts";
import { sayOnce, sessionSpend } from "./purse.ts";

const reads = (): Map<number | bigint, number> => new Map();
/** The session's cost at each of the last minute's steps. */
const samples = (): { time: number; usd: number }[] => [];

/** Points out costly patterns, once each. */
export function watchStep(results: ResultMessage[], agent: Agent): void {
  const { repeated_reads, resent_context_percent, burn_usd_per_min } = agent.settings.spend;
  for (const { category, status, label, content } of results) {
    if (category !== "read" || status !== "ok") continue;
    const key = Bun.hash(label + textOf(content));
    const times = (agent.use(reads).get(key) ?? 0) + 1;
    agent.use(reads).set(key, times);
    if (times < repeated_reads) continue;
    sayOnce(agent, "reads", "info", {
      message: `${label} has been read ${times} times with no change, and each copy stays in the context.`,
      fix: "/insights ranks such waste.",
    });
  }

  const { context } = agent.runtime.status;
  if (!agent.parent && context && 100 * context.used >= resent_context_percent * context.window) {
    sayOnce(agent, "resent", "info", {
      message: `Each request now sends ${tokenCount(context.used)} tokens again, ${percent(context.used, context.window)} of the window.`,
      fix: "/compact shortens the conversation, and /clear starts afresh.",
    });
  }

  const recent = agent.main.use(samples);
  const now = { time: Date.now(), usd: sessionSpend(agent.runtime).costUsd };
  recent.push(now);
  while ((recent[0] ?? now).time < now.time - MINUTE_MS) recent.shift();
  const burnt = now.usd - (recent[0] ?? now).usd;
  if (burnt > burn_usd_per_min) {
    sayOnce(agent, "burn", "info", {
      message: `This session has spent ${dollars(burnt)} in the last minute.`,
      fix: "/cost shows on what.",
    });
  }
}
