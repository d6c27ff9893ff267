import type { Agent } from "../../agent/agent.ts";
import { waitFor } from "../../platform/process.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { connectionsOf } from "./shelf.ts";
import { mcpState } from "./state.ts";
import { callTool, qualified, toolsOf } from "./tools.ts";

/**
 * Calls a tool for a hook, and gives its text. The user wrote this call, so it needs no approval, fires no hooks, and
 * runs even where the model may not use that tool. It waits for a server that is still starting.
 */
export async function callForHook(
  agent: Agent,
  { server, tool: name, input }: { server: string; tool: string; input: JsonObject },
  signal: AbortSignal,
): Promise<string> {
  await agent.runtime.use(mcpState).waking?.();
  const connection = connectionsOf(agent).find((one) => qualified(one.name) === qualified(server));
  if (!connection) throw new Failure(`there is no MCP server ${server}`);
  await waitFor(connection.settled, undefined, signal);
  if (!connection.offer) throw connection.failure();
  const tool = toolsOf(connection).find(({ offered }) => offered.name === name);
  if (!tool) throw new Failure(`the MCP server ${server} has no tool ${name}`);
  const { content = [], structuredContent, isError } = await callTool(tool, input, signal);
  const texts = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
  const text = texts.join("\n") || (JSON.stringify(structuredContent) ?? "");
  if (isError) throw new Failure(text);
  return text;
}
