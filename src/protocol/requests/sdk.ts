import type { JsonObject } from "../json.ts";

export interface FileRewind {
  /** The files go back to just before this prompt. */
  promptId: string;
  dryRun: boolean;
}

export interface RewoundFiles {
  /** Absolute. */
  paths: string[];
  /** Lines. */
  added: number;
  removed: number;
}

export interface SdkRequests {
  /** Where the model's key comes from, such as "$OPENAI_API_KEY". */
  keySource(): string | null;
  /** The names of all MCP tools, with those that the model has yet to search for. */
  mcpTools(): string[];
  /** The models that are known without asking a server. */
  knownModels(): { spec: string; detail: string }[];
  /** The models on the server in use, where only that server knows them. */
  servedModels(): { spec: string; detail: string }[];
  /** Takes back the agent's changes to files, and leaves the conversation as it is. */
  rewindFiles(wanted: FileRewind): RewoundFiles;
  /** A JSON-RPC message that one of the client's own MCP servers sends unasked, such as a changed tool list. */
  mcpMessage(sent: { server: string; message: JsonObject }): void;
}
