import { type CreateMessageRequestParams, type CreateMessageResult, ProtocolError } from "@modelcontextprotocol/client";
import type { Agent } from "../../agent/agent.ts";
import { attempt, currentModel } from "../../agent/attempt.ts";
import { redactBlocks } from "../../agent/prompt.ts";
import { Turn } from "../../agent/turn.ts";
import { fromContent } from "../../extensions/mcp/content.ts";
import { textOf } from "../../protocol/content.ts";
import type { Message } from "../../protocol/entry.ts";

/** The protocol's code for a request that the user turned down. */
const REJECTED = -1;

/** Lends the model to a server, if the user agrees. It sees nothing of the conversation and has no tools. */
export async function sample(
  agent: Agent,
  server: string,
  { messages: given, systemPrompt = "", maxTokens }: CreateMessageRequestParams,
  signal: AbortSignal,
): Promise<CreateMessageResult> {
  const turn = new Turn(agent);
  const model = currentModel(turn);
  const system = agent.redact(systemPrompt);
  const messages: Message[] = [];
  const shown = system ? [`system: ${system}`] : [];
  for (const { role, content: parts } of given) {
    const content = redactBlocks(
      agent,
      await fromContent([parts].flat().filter((part) => part.type === "text" || part.type === "image")),
    );
    const text = textOf(content);
    shown.push(`${role}: ${text}${content.some(({ type }) => type === "image") ? " (with an image)" : ""}`);
    messages.push(
      role === "user"
        ? { kind: "user", content }
        : { kind: "assistant", content: [{ type: "text", text }], model: model.spec, stop: "end" },
    );
  }
  const title = `Let the MCP server ${server} ask ${model.name} this, for up to ${maxTokens} tokens?`;
  const view = { kind: "text", text: shown.join("\n\n") } as const;
  if (!(await agent.runtime.ask({ kind: "confirm", title, view, unattended: false }, signal)))
    throw new ProtocolError(REJECTED, "The user declined the sampling request.");

  signal.addEventListener("abort", () => turn.interrupt(), { once: true });
  const reply = await attempt(turn, model, { system, tools: [], messages, think: false, maxOutputTokens: maxTokens });
  return {
    role: "assistant",
    model: model.name,
    content: { type: "text", text: textOf(reply.content) },
    stopReason: reply.stop === "length" ? "maxTokens" : "endTurn",
  };
}
