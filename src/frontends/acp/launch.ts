import { isAbsolute } from "node:path";
import type { ClientCapabilities, McpServer, NewSessionRequest, SystemPrompt } from "@agentclientprotocol/sdk";
import type { JsonObject } from "../../protocol/json.ts";
import type { Launch } from "../../protocol/launch.ts";
import { UsageFailure } from "../../protocol/problem.ts";

/** What the requests that open a session have in common. */
export type Opening = Omit<NewSessionRequest, "mcpServers"> & { mcpServers?: McpServer[] };

/** The command line, with what the editor asks for and can do. */
export function launchFor(base: Launch, opening: Opening, offers: ClientCapabilities): Launch {
  const { cwd, mcpServers = [], systemPrompt } = opening;
  return {
    ...base,
    ...(systemPrompt && instructions(base, systemPrompt)),
    cwd: absolute(cwd),
    attends: ["permission", "confirm", "select", ...(offers.elicitation?.form ? (["input"] as const) : [])],
    clientMcpServers: Object.fromEntries(mcpServers.map((server) => [server.name, serverEntry(server)])),
    clientBuffers: offers.fs?.readTextFile,
  };
}

export function absolute(path: string): string {
  if (!isAbsolute(path)) throw new UsageFailure(`The folder "${path}" is not an absolute path.`);
  return path;
}

export function settingsFor({ additionalDirectories = [] }: Opening): JsonObject {
  const folders = additionalDirectories.map(absolute);
  return folders.length > 0 ? { permissions: { additional_directories: folders } } : {};
}

function serverEntry(server: McpServer): JsonObject {
  const table = (pairs: { name: string; value: string }[]): JsonObject =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return "url" in server
    ? { type: server.type, url: server.url, headers: table(server.headers) }
    : { command: server.command, args: server.args, env: table(server.env) };
}

function instructions(base: Launch, { mode, content }: SystemPrompt): Partial<Launch> {
  const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
  if (texts.length === 0 || texts.length < content.length) throw new UsageFailure("A system prompt must be text.");
  if (mode === "override") return { systemPrompt: texts.join("\n\n") };
  if (mode === "append") return { appendSystemPrompt: [base.appendSystemPrompt ?? [], texts].flat().join("\n\n") };
  throw new UsageFailure(`There is no system prompt mode "${mode}".`, { fix: "Use append or override." });
}
