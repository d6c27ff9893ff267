import type { Event } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";

type Delta = Extract<Event, { type: "text" | "reasoning" | "call-delta" }>;

/** Rebuilds the Messages API's stream events from any provider's deltas. One instance follows one reply. */
export class PartialMessage {
  private started = false;
  /** What the open block holds: "text", "reasoning", or a call's index. */
  private open?: string | number;
  private index = -1;

  /** `message` is the reply as `message_start` gives it, still without content. */
  constructor(private readonly message: JsonObject) {}

  delta(event: Delta): JsonObject[] {
    const { key, block, delta } = describe(event);
    const events = this.start();
    if (key !== this.open) {
      events.push(...this.closeBlock(), { type: "content_block_start", index: ++this.index, content_block: block });
      this.open = key;
    }
    return [...events, { type: "content_block_delta", index: this.index, delta }];
  }

  end(stopReason: string | null, usage: JsonObject): JsonObject[] {
    return [
      ...this.start(),
      ...this.closeBlock(),
      { type: "message_delta", delta: { stop_reason: stopReason, stop_sequence: null }, usage },
      { type: "message_stop" },
    ];
  }

  private start(): JsonObject[] {
    if (this.started) return [];
    this.started = true;
    return [{ type: "message_start", message: this.message }];
  }

  private closeBlock(): JsonObject[] {
    return this.open === undefined ? [] : [{ type: "content_block_stop", index: this.index }];
  }
}

function describe(event: Delta): { key: string | number; block: JsonObject; delta: JsonObject } {
  switch (event.type) {
    case "text":
      return { key: "text", block: { type: "text", text: "" }, delta: { type: "text_delta", text: event.text } };
    case "reasoning":
      return {
        key: "reasoning",
        block: { type: "thinking", thinking: "", signature: "" },
        delta: { type: "thinking_delta", thinking: event.text },
      };
    case "call-delta":
      return {
        key: event.index,
        block: { type: "tool_use", id: event.id, name: event.name, input: {} },
        delta: { type: "input_json_delta", partial_json: event.json },
      };
  }
}
