import type { CompactionTrigger } from "../../protocol/entry.ts";
import type { Model } from "../../protocol/model.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Turn } from "../turn.ts";
import { summarize } from "./summary.ts";
import { survivors } from "./survivors.ts";

export interface CompactOptions {
  trigger: CompactionTrigger;
  /** Writes the summary. */
  model: Model;
  /** The window that the result must fit. */
  window: number;
  focus?: string;
  /** The server has just refused the context as too long, so its limit is under this many tokens by our count. */
  refusedAt?: number;
  /** Lets the user change the summary first. `null` cancels. */
  review?(summary: string): Promise<string | null>;
}

/** Replaces the context with a summary. Resolves to false if `review` cancels; on any failure nothing changes. */
export async function compact(turn: Turn, options: CompactOptions): Promise<boolean> {
  const { agent } = turn;
  const { trigger, model, window, focus, refusedAt, review } = options;
  const refused = refusedAt !== undefined;
  const objection = await agent.announce("PreCompact", { trigger, custom_instructions: focus ?? null });
  if (objection !== undefined) throw new Failure(`Compaction was refused: ${objection}`);

  agent.flushReminders();
  const tokensBefore = agent.contextTokens();
  agent.emit({ type: "activity", text: "Compacting the conversation" });
  const draft = await summarize(turn, model, focus, refused).finally(() =>
    agent.emit({ type: "activity", text: null }),
  );
  const summary = review ? await review(draft) : draft;
  if (!summary?.trim()) return false;

  const messages = survivors(agent, agent.redact(summary), refusedAt ?? window, refused);
  agent.record({ kind: "compaction", trigger, summary: agent.redact(summary), tokensBefore, messages });
  agent.runtime.setStatus({ context: { used: agent.contextTokens(), window } });
  await agent.announce("PostCompact", { trigger, compact_summary: summary });
  return true;
}
