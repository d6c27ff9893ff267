import type { JsonObject } from "../json.ts";

export interface SdkRequests {
  /** A JSON-RPC message that one of the client's own MCP servers sends unasked, such as a changed tool list. */
  mcpMessage(sent: { server: string; message: JsonObject }): void;
}
