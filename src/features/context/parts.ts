import type { Agent } from "../../agent/agent.ts";
import { messageTokens, totalTokens } from "../../agent/context.ts";
import { estimateTokens, oneLine } from "../../platform/text.ts";
import { type ContextEdit, type Logged, type Message, typedText } from "../../protocol/entry.ts";

/** Something that the user can take out of the context. */
export interface Droppable {
  label: string;
  tokens: number;
  edit: Omit<ContextEdit, "kind">;
}

const LARGE_RESULT_TOKENS = 500;
const LARGE_RESULTS_LISTED = 10;
const LABEL_COLUMNS = 60;

/** Estimated tokens by part, scaled to add up to the server's own count. */
export function breakdown(agent: Agent): [part: string, tokens: number][] {
  const { system, tokens: prefix } = agent.prefix();
  const groups = Map.groupBy(agent.request().messages, (message) => {
    if (message.kind === "reminder") return message.key ? "standing" : "messages";
    return message.kind === "result" ? "results" : "messages";
  });
  const parts: [string, number][] = [
    ["System prompt", estimateTokens(system)],
    ["Tools", prefix - estimateTokens(system)],
    ["Instructions", totalTokens(groups.get("standing") ?? [])],
    ["Messages", totalTokens(groups.get("messages") ?? [])],
    ["Tool results", totalTokens(groups.get("results") ?? [])],
  ];
  const logged = prefix + totalTokens(agent.context.messages);
  return parts.map(([part, tokens]) => [part, Math.round((tokens * agent.contextTokens()) / logged)]);
}

/** The largest results, then each turn, oldest first. */
export function droppables(agent: Agent): Droppable[] {
  const { messages } = agent.context;
  const results = messages
    .filter((message) => message.kind === "result")
    .map((result) => ({
      label: `Result of ${result.name}(${oneLine(result.label, LABEL_COLUMNS)})`,
      tokens: messageTokens(result),
      edit: { blank: [result.id], drop: [] },
    }))
    .filter(({ tokens }) => tokens >= LARGE_RESULT_TOKENS)
    .sort((a, b) => b.tokens - a.tokens);

  const turns: { text: string; members: Logged<Message>[] }[] = [];
  for (const message of messages) {
    if (message.kind === "user" && !message.midTurn) turns.push({ text: typedText(message), members: [] });
    // Standing reminders, such as instructions, belong to the whole conversation.
    if (message.kind !== "reminder" || !message.key) turns.at(-1)?.members.push(message);
  }
  return [
    ...results.slice(0, LARGE_RESULTS_LISTED),
    ...turns.map(({ text, members }) => ({
      label: `Turn "${oneLine(text, LABEL_COLUMNS)}"`,
      tokens: totalTokens(members),
      edit: { blank: [], drop: members.map(({ id }) => id) },
    })),
  ];
}
