import { VERSION } from "../../platform/version.ts";
import type { Client } from "../../protocol/client.ts";
import { callsOf, type InputBlock, type ReplyBlock, textOf } from "../../protocol/content.ts";
import type { AssistantMessage, Entry, Logged, ResultMessage } from "../../protocol/entry.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { NO_SPEND } from "../../protocol/usage.ts";
import { PartialMessage } from "./partial.ts";
import { apiUsage, modelName } from "./result.ts";

/** Adds what every stream-json line has. */
export function stamped(message: JsonObject, sessionId: string): JsonObject {
  return { ...message, session_id: sessionId, uuid: message.uuid ?? crypto.randomUUID() };
}

/** The line that opens each prompt's events. */
export async function initMessage(client: Client): Promise<JsonObject> {
  const [{ status }, tools, commands] = await Promise.all([
    client.snapshot(),
    client.send("tools"),
    client.send("commands"),
  ]);
  return {
    type: "system",
    subtype: "init",
    cwd: status.cwd,
    model: status.model?.name ?? "",
    permissionMode: status.mode,
    tools,
    mcp_servers: status.mcpServers,
    slash_commands: commands.map(({ name }) => name),
    agents: [],
    skills: [],
    plugins: [],
    output_style: "default",
    apiKeySource: "none",
    claude_code_version: VERSION,
  };
}

/** Turns a session's events into Claude Code's stream-json messages, not yet `stamped`. */
export class StreamJson {
  /** The reply that each agent is receiving. */
  private readonly replies = new Map<string, { id: string; partial?: PartialMessage }>();

  constructor(private readonly includePartialMessages: boolean) {}

  translate(event: Event): JsonObject[] {
    const { agent } = event;
    switch (event.type) {
      case "step-start": {
        const id = `msg_${crypto.randomUUID()}`;
        const partial = this.includePartialMessages ? new PartialMessage(apiMessage(id, event.model)) : undefined;
        this.replies.set(agent, { id, partial });
        return [];
      }
      case "text":
      case "reasoning":
      case "call-delta":
        return streamEvents(agent, this.replies.get(agent)?.partial?.delta(event));
      case "retry": {
        const { attempt, waitMs, failure } = event;
        return [
          {
            type: "system",
            subtype: "api_retry",
            attempt,
            retry_delay_ms: waitMs,
            error_status: failure.status ?? null,
            error: failure.message,
          },
        ];
      }
      case "entry":
        return this.entry(event.entry, agent);
      default:
        return [];
    }
  }

  private entry(entry: Entry, agent: string): JsonObject[] {
    if (entry.kind === "assistant") return this.assistant(entry, agent);
    if (entry.kind === "result") return [toolResult(entry, agent)];
    if (entry.kind !== "compaction") return [];
    return [
      {
        type: "system",
        subtype: "compact_boundary",
        uuid: entry.id,
        compact_metadata: { trigger: entry.trigger, pre_tokens: entry.tokensBefore },
      },
    ];
  }

  /** One message for each block, all with the same `message.id`. The last carries the entry's id. */
  private assistant(entry: Logged<AssistantMessage>, agent: string): JsonObject[] {
    const { id, partial } = this.replies.get(agent) ?? { id: `msg_${entry.id}` };
    this.replies.delete(agent);
    const usage = apiUsage(entry.usage ?? NO_SPEND);
    const messages = entry.content.map((block, index) => ({
      type: "assistant",
      message: { ...apiMessage(id, entry.model), content: [apiBlock(block)], usage },
      parent_tool_use_id: parentOf(agent),
      uuid: index === entry.content.length - 1 ? entry.id : undefined,
    }));
    return [...messages, ...streamEvents(agent, partial?.end(stopReason(entry), usage))];
  }
}

function parentOf(agent: string): string | null {
  return agent === MAIN_AGENT ? null : agent;
}

function streamEvents(agent: string, events: JsonObject[] = []): JsonObject[] {
  return events.map((event) => ({ type: "stream_event", event, parent_tool_use_id: parentOf(agent) }));
}

function apiMessage(id: string, spec: string): JsonObject {
  return {
    id,
    type: "message",
    role: "assistant",
    model: modelName(spec),
    content: [],
    stop_reason: null,
    stop_sequence: null,
    usage: apiUsage(NO_SPEND),
  };
}

function stopReason({ stop, content }: AssistantMessage): string | null {
  if (stop === "length") return "max_tokens";
  if (stop !== "end") return null;
  return callsOf(content).length > 0 ? "tool_use" : "end_turn";
}

function toolResult({ id, callId, content, status, display }: Logged<ResultMessage>, agent: string): JsonObject {
  const result = content.every(({ type }) => type === "text") ? textOf(content) : content.map(apiBlock);
  return {
    type: "user",
    message: {
      role: "user",
      content: [{ type: "tool_result", tool_use_id: callId, content: result, is_error: status !== "ok" }],
    },
    parent_tool_use_id: parentOf(agent),
    tool_use_result: display?.data ?? textOf(content),
    uuid: id,
  };
}

function apiBlock(block: ReplyBlock | InputBlock): JsonObject {
  switch (block.type) {
    case "text":
      return { type: "text", text: block.text };
    case "reasoning":
      return { type: "thinking", thinking: block.text, signature: "" };
    case "call":
      return { type: "tool_use", id: block.id, name: block.name, input: block.input };
    case "image":
      return { type: "image", source: { type: "base64", media_type: block.mediaType, data: block.data } };
  }
}
