import { estimateTokens } from "../platform/text.ts";
import { type CallBlock, callsOf, type InputBlock, type ReplyBlock, toBlocks } from "../protocol/content.ts";
import { type ContextEdit, type Entry, isMessage, type Logged, type Message, unrunResult } from "../protocol/entry.ts";
import { promptTokens } from "../protocol/usage.ts";

const IMAGE_TOKENS = 1200;
const MESSAGE_OVERHEAD_TOKENS = 5;
const BLANKED = toBlocks("[This result was removed to save context. Call the tool again if you need it.]");

function blockTokens(block: InputBlock | ReplyBlock): number {
  if (block.type === "image") return IMAGE_TOKENS;
  return estimateTokens(block.type === "call" ? block.name + JSON.stringify(block.input) : block.text);
}

export function messageTokens(message: Message): number {
  if (message.kind === "reminder") return MESSAGE_OVERHEAD_TOKENS + estimateTokens(message.text);
  let tokens = MESSAGE_OVERHEAD_TOKENS;
  for (const block of message.content) tokens += blockTokens(block);
  return tokens;
}

export function totalTokens(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + messageTokens(message), 0);
}

/** What the model is sent, derived from the log one entry at a time. */
export class Context {
  private list: Logged<Message>[] = [];
  private estimated = 0;
  /** The server's last count of everything, and our estimate of the messages at that moment. */
  private counted?: { tokens: number; estimated: number };

  constructor(entries: Entry[]) {
    for (const entry of entries) this.apply(entry);
    this.list = withoutBrokenPairs(this.list);
  }

  get messages(): readonly Logged<Message>[] {
    return this.list;
  }

  apply(entry: Entry): void {
    if (entry.kind === "compaction") this.replace([...entry.messages]);
    else if (entry.kind === "context-edit") this.edit(entry);
    else if (isMessage(entry)) this.add(entry);
  }

  /** The size of the next request, given an estimate for its system prompt and tools. */
  tokens(prefixTokens: number): number {
    if (!this.counted) return prefixTokens + this.estimated;
    return Math.max(this.counted.tokens + this.estimated - this.counted.estimated, prefixTokens);
  }

  /** The text of the latest reminder with this key. */
  reminded(key: string): string | undefined {
    const found = this.list.findLast((message) => message.kind === "reminder" && message.key === key);
    return found?.kind === "reminder" ? found.text : undefined;
  }

  /** Calls that have no result, which only a killed process leaves behind. */
  unansweredCalls(): CallBlock[] {
    const last = this.list.findLastIndex((message) => message.kind !== "result");
    const reply = this.list[last];
    if (reply?.kind !== "assistant") return [];
    const answered = new Set(this.list.slice(last).map((message) => message.kind === "result" && message.callId));
    return callsOf(reply.content).filter((call) => !answered.has(call.id));
  }

  /** The messages, less a reply whose calls are still running. */
  settled(): readonly Logged<Message>[] {
    if (this.unansweredCalls().length === 0) return this.list;
    return this.list.slice(
      0,
      this.list.findLastIndex(({ kind }) => kind === "assistant"),
    );
  }

  private add(message: Logged<Message>): void {
    this.list.push(message);
    this.estimated += messageTokens(message);
    if (message.kind === "assistant" && message.usage && !message.usage.estimated) {
      this.counted = { tokens: promptTokens(message.usage) + message.usage.output, estimated: this.estimated };
    }
  }

  private replace(messages: Logged<Message>[]): void {
    this.list = messages;
    this.estimated = totalTokens(messages);
    this.counted = undefined;
  }

  private edit(edit: ContextEdit): void {
    const [blank, drop] = [new Set(edit.blank), new Set(edit.drop)];
    this.list = this.list
      .filter((message) => !drop.has(message.id))
      .map((message) =>
        message.kind === "result" && blank.has(message.id) ? { ...message, content: BLANKED } : message,
      );
    this.estimated = totalTokens(this.list);
  }
}

/** A damaged or imported log may lack a call or a result, and every wire refuses half a pair. */
function withoutBrokenPairs(messages: Logged<Message>[]): Logged<Message>[] {
  const whole: Logged<Message>[] = [];
  const waiting = new Map<string, CallBlock>();
  for (const message of messages) {
    if (message.kind === "result") {
      if (waiting.delete(message.callId)) whole.push(message);
      continue;
    }
    for (const call of waiting.values()) {
      whole.push({ ...unrunResult(call, "failed", "This result was lost."), id: call.id, time: message.time });
    }
    waiting.clear();
    if (message.kind === "assistant") for (const call of callsOf(message.content)) waiting.set(call.id, call);
    whole.push(message);
  }
  return whole;
}
