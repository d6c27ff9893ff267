import { VERSION } from "../../platform/version.ts";
import { apiBlock, apiResult, apiUsage, mcpBlocks } from "../../protocol/api-blocks.ts";
import type { Client } from "../../protocol/client.ts";
import { callsOf, type ReplyBlock, textOf } from "../../protocol/content.ts";
import type { AssistantMessage, Entry, Logged, ResultMessage } from "../../protocol/entry.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Launch } from "../../protocol/launch.ts";
import type { Submission } from "../../protocol/turn.ts";
import { NO_SPEND } from "../../protocol/usage.ts";
import { PartialMessage } from "./partial.ts";
import { modelName } from "./result.ts";

const ALWAYS_REPORTED = ["SessionStart", "Setup"];

/** Adds what every stream-json line has. */
export function stamped(message: JsonObject, sessionId: string): JsonObject {
  return { ...message, session_id: sessionId, uuid: message.uuid ?? crypto.randomUUID() };
}

/** The line that opens each prompt's events. */
export async function initMessage(client: Client): Promise<JsonObject> {
  const [tools, mcpTools, commands, extensions, keySource] = await Promise.all([
    client.send("tools"),
    client.send("mcpTools"),
    client.send("commands"),
    client.send("extensions"),
    client.send("keySource"),
  ]);
  const { status } = await client.snapshot();
  return {
    type: "system",
    subtype: "init",
    cwd: status.cwd,
    model: status.model?.name ?? "",
    permissionMode: status.mode,
    tools: [...new Set([...tools, ...mcpTools])],
    mcp_servers: status.mcpServers,
    slash_commands: commands.map(({ name }) => name),
    agents: extensions.agents.map(({ name }) => name),
    skills: extensions.skills,
    plugins: extensions.plugins,
    output_style: extensions.outputStyle,
    apiKeySource: apiKeySource(keySource),
    claude_code_version: VERSION,
  };
}

/** A variable's name, or Claude Code's word for the source. */
function apiKeySource(source: string | null): string {
  if (source === null) return "none";
  if (source.startsWith("$")) return source.slice(1);
  if (source.startsWith("login ")) return "/login managed key";
  return source.endsWith("api_key_helper") ? "apiKeyHelper" : "user";
}

/** A prompt, sent back with the uuid that it is logged under. */
export function replayMessage(prompt: Submission): JsonObject {
  return { ...userMessage(prompt, MAIN_AGENT), isReplay: true };
}

function userMessage({ id, content }: Submission, agent: string): JsonObject {
  const message = { role: "user", content: content.map(apiBlock) };
  return { type: "user", message, parent_tool_use_id: parentOf(agent), uuid: id };
}

/** Turns a session's events into Claude Code's stream-json messages, not yet `stamped`. */
export class StreamJson {
  /** The reply that each agent is receiving. */
  private readonly replies = new Map<string, { id: string; partial?: PartialMessage }>();

  constructor(private readonly launch: Launch) {}

  translate(event: Event): JsonObject[] {
    const { agent } = event;
    switch (event.type) {
      case "step-start": {
        const id = `msg_${crypto.randomUUID()}`;
        const partial = this.launch.includePartialMessages
          ? new PartialMessage(apiMessage(id, event.model))
          : undefined;
        this.replies.set(agent, { id, partial });
        return [];
      }
      case "text":
      case "reasoning":
      case "call-delta":
        if (event.type === "reasoning" && this.launch.omitThinking) return [];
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
      case "hook-start":
      case "hook-end":
        return this.launch.includeHookEvents || ALWAYS_REPORTED.includes(event.event) ? [hookMessage(event)] : [];
      case "entry":
        return this.entry(event.entry, agent);
      default:
        return [];
    }
  }

  private entry(entry: Entry, agent: string): JsonObject[] {
    if (entry.kind === "assistant") return this.assistant(entry, agent);
    if (entry.kind === "result") return [toolResult(entry, agent)];
    if (entry.kind === "user" && agent !== MAIN_AGENT) return [userMessage(entry, agent)];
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
    const shown = (block: ReplyBlock): ReplyBlock =>
      block.type === "reasoning" && this.launch.omitThinking ? { ...block, text: "" } : block;
    const messages = entry.content.map(shown).map((block, index) => ({
      type: "assistant",
      message: { ...apiMessage(id, entry.model), content: [apiBlock(block)], usage },
      parent_tool_use_id: parentOf(agent),
      uuid: index === entry.content.length - 1 ? entry.id : undefined,
    }));
    return [...messages, ...streamEvents(agent, partial?.end(stopReason(entry), usage))];
  }
}

function hookMessage(event: Extract<Event, { type: "hook-start" | "hook-end" }>): JsonObject {
  const hook = { hook_id: event.id, hook_name: event.name, hook_event: event.event };
  if (event.type === "hook-start") return { type: "system", subtype: "hook_started", ...hook };
  const { stdout, stderr, exitCode: exit_code, outcome } = event;
  return {
    type: "system",
    subtype: "hook_response",
    ...hook,
    output: stdout + stderr,
    stdout,
    stderr,
    exit_code,
    outcome,
  };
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

function toolResult(entry: Logged<ResultMessage>, agent: string): JsonObject {
  const blocks = entry.status === "ok" ? mcpBlocks(entry.name, entry.content) : undefined;
  return {
    type: "user",
    message: { role: "user", content: [{ ...apiResult(entry), ...(blocks && { content: blocks }) }] },
    parent_tool_use_id: parentOf(agent),
    tool_use_result: entry.display?.data ?? blocks ?? textOf(entry.content),
    uuid: entry.id,
  };
}
