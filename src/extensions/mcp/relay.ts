import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  parseJSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import type { JsonObject } from "../../protocol/json.ts";

/** Reaches a server that runs inside the program that started Chanto. */
export class RelayTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private readonly closing = new AbortController();

  constructor(private readonly call: (message: JsonObject, signal: AbortSignal) => Promise<JsonObject>) {}

  async start(): Promise<void> {}

  async send(message: JSONRPCMessage): Promise<void> {
    const reply = await this.call(message, this.closing.signal);
    if (isJSONRPCRequest(message)) this.receive(reply);
  }

  receive(message: JsonObject): void {
    this.onmessage?.(parseJSONRPCMessage(message));
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.onclose?.();
  }
}
