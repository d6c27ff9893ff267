import type { CompactionTrigger, Logged, Message } from "../../protocol/entry.ts";
import type { Model } from "../../protocol/model.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Agent } from "../agent.ts";
import { messageTokens } from "../context.ts";
import type { Turn } from "../turn.ts";
import { summarize } from "./summary.ts";

export interface CompactOptions {
  trigger: CompactionTrigger;
  /** Writes the summary. */
  model: Model;
  /** The window that the result must fit. */
  window: number;
  focus?: string;
  /** Lets the user change the summary first. `null` cancels. */
  review?(summary: string): Promise<string | null>;
}

/** The latest steps stay as they are, up to this share of the window. */
const KEPT_STEPS_SHARE = 0.1;

/** Replaces the context with a summary. Resolves to false if `review` cancels; on any failure nothing changes. */
export async function compact(turn: Turn, options: CompactOptions): Promise<boolean> {
  const { agent } = turn;
  const { trigger, model, window, focus, review } = options;
  const objection = await agent.announce("PreCompact", { trigger, custom_instructions: focus ?? null });
  if (objection !== undefined) throw new Failure(`Compaction was refused: ${objection}`);

  agent.flushReminders();
  const tokensBefore = agent.contextTokens();
  agent.emit({ type: "activity", text: "Compacting the conversation" });
  const draft = await summarize(turn, model, focus).finally(() => agent.emit({ type: "activity", text: null }));
  const summary = review ? await review(draft) : draft;
  if (!summary?.trim()) return false;

  const messages = survivors(agent, agent.redact(summary), window);
  agent.record({ kind: "compaction", trigger, summary: agent.redact(summary), tokensBefore, messages });
  agent.runtime.setStatus({ context: { used: agent.contextTokens(), window } });
  await agent.announce("PostCompact", { trigger, compact_summary: summary });
  return true;
}

/** The new context: standing reminders, the summary, the user's current request, and the latest whole steps. */
function survivors(agent: Agent, summary: string, window: number): Logged<Message>[] {
  const { messages } = agent.context;
  const requestStart = messages.findLastIndex((message) => message.kind === "user" && !message.midTurn);
  const tailStart = keptStepsStart(messages, requestStart, window * KEPT_STEPS_SHARE);
  const head = messages.slice(0, tailStart);

  const standing = new Map(
    head.flatMap((message) => (message.kind === "reminder" && message.key ? [[message.key, message] as const] : [])),
  );
  const request = head.slice(Math.max(requestStart, 0)).filter((message) => message.kind === "user");
  const carried = agent.policies.flatMap((policy) => policy.carryOver?.(agent) ?? []);
  const note = [`Earlier messages were replaced by this summary:\n\n${summary}`, ...carried].join("\n\n");
  const summaryMessage = { ...agent.note(note), id: crypto.randomUUID(), time: Date.now() };
  return [...standing.values(), summaryMessage, ...request, ...messages.slice(tailStart)];
}

/** Starts at a reply, so that no result loses its call. */
function keptStepsStart(messages: readonly Message[], requestStart: number, budget: number): number {
  let start = messages.length;
  let tokens = 0;
  for (let index = messages.length - 1; index > requestStart; index--) {
    const message = messages[index] as Message;
    tokens += messageTokens(message);
    if (tokens > budget) break;
    if (message.kind === "assistant") start = index;
  }
  return start;
}
