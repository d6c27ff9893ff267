import { type CallBlock, type InputBlock, textOf } from "../protocol/content.ts";
import type { ResultMessage } from "../protocol/entry.ts";
import type { ToolSpec } from "../protocol/model.ts";
import { imagesOf } from "./wires/wire.ts";

/** The system prompt for a model without tool calling. The tags are the ones that open models have most often seen. */
export function systemWithTools(system: string, tools: readonly ToolSpec[]): string {
  if (tools.length === 0) return system;
  return `${system}

# Tools

<tools>
${tools.map((tool) => JSON.stringify(tool)).join("\n")}
</tools>

To call a tool, write this, outside any code fence:
<tool_call>
{"name": "<the tool's name>", "arguments": {<its parameters>}}
</tool_call>
Then stop. The result comes in the next message, inside <tool_response> tags. Never write a result yourself.`;
}

export function callAsText({ name, input }: CallBlock): string {
  return `<tool_call>\n${JSON.stringify({ name, arguments: input })}\n</tool_call>`;
}

export function resultAsText({ content }: ResultMessage): InputBlock[] {
  return [{ type: "text", text: `<tool_response>\n${textOf(content)}\n</tool_response>` }, ...imagesOf(content)];
}
