import type { JsonObject } from "./json.ts";

/** What a session can ask of a program that drives it, as functions from the payload to the reply. */
export interface ClientCalls {
  /** Runs one of the program's hooks. The reply is what a command hook would print. */
  hook(payload: { id: string; input: JsonObject; callId?: string }): JsonObject;
  /** Hands a JSON-RPC message to one of the program's own MCP servers. A notification's reply means nothing. */
  mcp(payload: { server: string; message: JsonObject }): JsonObject;
  /** A file as the editor holds it, unsaved changes included. */
  buffer(payload: { path: string }): { text: string };
  /** Runs one of the program's own tools. */
  tool(payload: { callId: string; name: string; input: JsonObject }): { content: string; isError: boolean };
}

export interface ClientTool {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: JsonObject;
  readOnly: boolean;
}

export type ClientCallName = keyof ClientCalls;
export type ClientPayload<Name extends ClientCallName> = Parameters<ClientCalls[Name]>[0];

/** A call that is waiting for its reply. */
export type ClientCall = {
  [Name in ClientCallName]: { id: string; name: Name; payload: ClientPayload<Name> };
}[ClientCallName];

export type ClientReply = { id: string; value: JsonObject } | { id: string; error: string };

/** Hooks that run in the client, by event, shaped like the `hooks` setting. `timeout` is in seconds. */
export type ClientHooks = Record<
  string,
  { matcher?: string; hooks: { type: "callback"; id: string; timeout?: number; onFailure?: string }[] }[]
>;
