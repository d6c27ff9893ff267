import { type InputBlock, type ReplyBlock, textOf } from "./content.ts";
import type { ResultMessage } from "./entry.ts";
import type { JsonObject } from "./json.ts";
import type { Spend, Usage } from "./usage.ts";

/** A block in the Messages API's form, as Claude Code's events and transcripts hold it. */
export function apiBlock(block: ReplyBlock | InputBlock): JsonObject {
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

/** Plain text where that is all there is. */
export function apiContent(content: InputBlock[]): string | JsonObject[] {
  return content.every(({ type }) => type === "text") ? textOf(content) : content.map(apiBlock);
}

/** An MCP tool's result stays the list of blocks that its server sent. */
export function mcpBlocks(toolName: string, content: InputBlock[]): JsonObject[] | undefined {
  return toolName.startsWith("mcp__") ? content.map(apiBlock) : undefined;
}

export function apiResult({ callId, content, status }: ResultMessage): JsonObject {
  return { type: "tool_result", tool_use_id: callId, content: apiContent(content), is_error: status !== "ok" };
}

export function apiUsage({ input, output, cacheRead, cacheWrite }: Usage | Spend): JsonObject {
  return {
    input_tokens: input,
    output_tokens: output,
    cache_creation_input_tokens: cacheWrite,
    cache_read_input_tokens: cacheRead,
  };
}
