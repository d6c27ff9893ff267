import { clipMiddle } from "../../platform/text.ts";
import { textOf, toBlocks } from "../../protocol/content.ts";
import type { Logged, Message } from "../../protocol/entry.ts";
import type { Agent } from "../agent.ts";
import { messageTokens, totalTokens } from "../context.ts";

/** The latest steps stay as they are, up to this share of the window. */
const KEPT_STEPS_SHARE = 0.1;
/** Results that the model has yet to see may take this share of the room that is left. */
const UNSEEN_SHARE = 0.6;
const CAUTIOUS_BYTES_PER_TOKEN = 3;
const CUT_NOTE = "\n[Cut to fit the window. Ask for less at a time to see the rest.]";

/** Where the reply starts whose results the model has not been sent; the length of `messages` if there is none. */
export function unseenStart(messages: readonly Message[]): number {
  const last = messages.findLastIndex(({ kind }) => kind === "assistant");
  const after = messages.slice(last + 1);
  return after[0]?.kind === "result" && !after.some(startsTurn) ? last : messages.length;
}

/** The new context: standing reminders, the summary, the user's current request, and the latest whole steps. */
export function survivors(agent: Agent, summary: string, window: number, refused = false): Logged<Message>[] {
  const { messages } = agent.context;
  const carried = agent.policies.flatMap((policy) => policy.carryOver?.(agent) ?? []);
  const note = [`Earlier messages were replaced by this summary:\n\n${summary}`, ...carried].join("\n\n");
  const summaryMessage = { ...agent.note(note), id: crypto.randomUUID(), time: Date.now() };
  const budget = window * KEPT_STEPS_SHARE;
  const requestStart = messages.findLastIndex(startsTurn);

  function headBefore(end: number): Logged<Message>[] {
    const head = messages.slice(0, end);
    const standing = new Map(
      head.flatMap((message) => (message.kind === "reminder" && message.key ? [[message.key, message] as const] : [])),
    );
    // A turn that a report or a timer started still serves what the user last asked for.
    const asked = head.findLast((message) => startsTurn(message) && !message.automatic);
    const request = head.filter(
      (message, index) =>
        message.kind === "user" && (index >= requestStart || (message === asked && messageTokens(message) <= budget)),
    );
    return [...standing.values(), summaryMessage, ...request];
  }

  const tailStart = keptStepsStart(messages, requestStart, budget);
  const unseen = unseenStart(messages);
  if (unseen < tailStart) {
    const head = headBefore(unseen);
    const fixed = Math.max(agent.prefix().tokens, agent.contextTokens() - totalTokens(messages));
    const room = (window - fixed - totalTokens(head)) * UNSEEN_SHARE;
    const step = fitted(messages.slice(unseen), refused ? room / 2 : room);
    if (step) return [...head, ...step];
  }
  return [...headBefore(tailStart), ...messages.slice(tailStart)];
}

function startsTurn(message: Message): message is Extract<Message, { kind: "user" }> {
  return message.kind === "user" && !message.midTurn;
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

/** A step within `room` tokens, its large results cut if need be. Undefined if the rest of it is too large already. */
function fitted(step: Logged<Message>[], room: number): Logged<Message>[] | undefined {
  if (totalTokens(step) <= room) return step;
  const results = step.filter(({ kind }) => kind === "result");
  const share = (room - totalTokens(step) + totalTokens(results)) / results.length;
  const maxBytes = Math.floor(share * CAUTIOUS_BYTES_PER_TOKEN) - CUT_NOTE.length;
  if (maxBytes < CUT_NOTE.length) return undefined;
  return step.map((message) =>
    message.kind === "result" && messageTokens(message) > share
      ? { ...message, content: toBlocks(clipMiddle(textOf(message.content), maxBytes) + CUT_NOTE) }
      : message,
  );
}
