import type { Turn } from "../../agent/turn.ts";
import { decisionAnswer, programDenial } from "../../protocol/decision.ts";
import type { Permission, PermissionAnswer } from "../../protocol/interaction.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { mcpState } from "./state.ts";
import { callTool } from "./tools.ts";

/** `--permission-prompt-tool`. Anything but a clear yes denies the call. */
export async function askTool(
  name: string,
  permission: Permission,
  { agent, signal }: Turn,
): Promise<PermissionAnswer> {
  try {
    const tool = agent.runtime.use(mcpState).hub?.tool(name);
    if (!tool) throw new Failure("no connected MCP server has that tool");
    const question = { tool_name: permission.name, input: permission.input, tool_use_id: permission.callId };
    const { content, isError } = await callTool(tool, question, signal);
    const text = content.find((block) => block.type === "text")?.text;
    if (isError || !text) throw new Failure(text ?? "its answer was empty");
    return decisionAnswer(JSON.parse(text));
  } catch (error) {
    signal.throwIfAborted();
    const reason = agent.redact(`The call was denied, as ${name} gave no decision: ${toProblem(error).message}`);
    agent.runtime.notify("warning", reason);
    return programDenial(reason);
  }
}
