import type { ElicitRequestParams, ElicitResult } from "@modelcontextprotocol/client";
import type { Agent } from "../../agent/agent.ts";
import { openLink } from "../../platform/browser.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { fillForm } from "./form.ts";

const ACTIONS = ["accept", "decline", "cancel"] as const;

/** A server's question to the user. Hooks may answer it, or change the answer. With nobody there it is declined. */
export async function elicit(
  agent: Agent,
  server: string,
  request: ElicitRequestParams,
  signal: AbortSignal,
): Promise<ElicitResult> {
  const about = { mcp_server_name: server, mode: request.mode ?? "form" };
  const hooked = async (event: string, data: JsonObject): Promise<ElicitResult | undefined> => {
    const reply: JsonObject = {};
    if ((await agent.announce(event, { ...about, ...data }, { signal, reply })) !== undefined)
      return { action: "decline" };
    const action = ACTIONS.find((one) => one === reply.action);
    if (action !== "accept") return action && { action };
    return { action, content: [reply.content, data.content, {}].find(isObject) as ElicitResult["content"] };
  };
  try {
    const asked = request.mode === "url" ? { url: request.url } : { requested_schema: request.requestedSchema };
    const result =
      (await hooked("Elicitation", { message: request.message, ...asked })) ??
      (await ask(agent, server, request, signal));
    return (await hooked("ElicitationResult", result)) ?? result;
  } catch (error) {
    if (signal.aborted) return { action: "cancel" };
    throw error;
  }
}

async function ask(
  agent: Agent,
  server: string,
  request: ElicitRequestParams,
  signal: AbortSignal,
): Promise<ElicitResult> {
  const link = request.mode === "url" ? URL.parse(request.url) : undefined;
  if (link !== undefined && !/^https?:$/.test(link?.protocol ?? "")) return { action: "decline" };
  const { runtime } = agent;
  const title = `The MCP server ${server} asks you ${link ? `to open a page at ${link.host}` : "for input"}`;
  if (runtime.attends("confirm"))
    void agent.announce("Notification", { notification_type: "elicitation_dialog", message: title });
  const agreed = await runtime.ask(
    {
      kind: "confirm",
      title,
      view: { kind: "text", text: link ? `${request.message}\n\n${link.href}` : request.message },
      yes: link ? "Open it" : "Answer",
      no: "Decline",
      unattended: false,
    },
    signal,
  );
  if (!agreed) return { action: "decline" };
  if (link) openLink(link.href);
  if (request.mode === "url") return { action: "accept" };
  const content = await fillForm(runtime, request.requestedSchema, signal);
  return content ? { action: "accept", content } : { action: "cancel" };
}
