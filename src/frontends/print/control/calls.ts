import type { Client } from "../../../protocol/client.ts";
import type { ClientCall, ClientReply } from "../../../protocol/client-call.ts";
import { callsOf } from "../../../protocol/content.ts";
import { decisionAnswer, programDenial, suggestionsOf } from "../../../protocol/decision.ts";
import { type Event, MAIN_AGENT } from "../../../protocol/event.ts";
import type { Permission } from "../../../protocol/interaction.ts";
import { isObject, type JsonObject } from "../../../protocol/json.ts";
import { writeJson } from "../output.ts";

const GONE = "The program that drives Chanto has closed its input.";

/** Puts the session's approvals and calls to the program as control requests, and hands back its responses. */
export class Calls {
  private readonly open = new Map<string, (reply: ClientReply) => void>();
  /** The subagent behind each of their calls. A question is the session's, so its event does not say. */
  private readonly callers = new Map<string, string>();
  private ended = false;

  constructor(private readonly client: Client) {}

  follow(event: Event): void {
    if (event.type === "entry" && event.entry.kind === "assistant" && event.agent !== MAIN_AGENT)
      for (const { id } of callsOf(event.entry.content)) this.callers.set(id, event.agent);
    if (event.type === "entry" && event.entry.kind === "result") this.callers.delete(event.entry.callId);
    if (event.type === "client-call") this.call(event.call);
    if (event.type === "interaction" && event.interaction.kind === "permission") this.ask(event.interaction);
    if ((event.type === "client-call-cancelled" || event.type === "interaction-end") && this.open.delete(event.id))
      writeJson({ type: "control_cancel_request", request_id: event.id });
  }

  /** Takes a `control_response`. One that comes too late is ignored. */
  take(response: JsonObject): void {
    const id = String(response.request_id);
    if (response.subtype !== "success") this.settle({ id, error: String(response.error ?? "It gave no reason.") });
    else this.settle({ id, value: isObject(response.response) ? response.response : {} });
  }

  /** No response can come any more. */
  end(): void {
    this.ended = true;
    for (const id of [...this.open.keys()]) this.settle({ id, error: GONE });
  }

  private settle(reply: ClientReply): void {
    const waiter = this.open.get(reply.id);
    this.open.delete(reply.id);
    waiter?.(reply);
  }

  private request(id: string, request: JsonObject, waiter: (reply: ClientReply) => void): void {
    this.open.set(id, waiter);
    if (this.ended) this.settle({ id, error: GONE });
    else writeJson({ type: "control_request", request_id: id, request });
  }

  private call({ id, name, payload }: ClientCall): void {
    if (name !== "hook" && name !== "mcp") return;
    const request =
      name === "hook"
        ? { subtype: "hook_callback", callback_id: payload.id, input: payload.input, tool_use_id: payload.callId }
        : { subtype: "mcp_message", server_name: payload.server, message: payload.message };
    this.request(id, request, (reply) => {
      const wrapped = name === "mcp" && "value" in reply ? reply.value.mcp_response : undefined;
      void this.client.send("reply", isObject(wrapped) ? { id, value: wrapped } : reply);
    });
  }

  private ask({ id, name, input, callId, question, reason, always }: Permission & { id: string }): void {
    const request = {
      subtype: "can_use_tool",
      tool_name: name,
      display_name: name,
      input,
      tool_use_id: callId,
      agent_id: this.callers.get(callId),
      title: question,
      decision_reason: reason,
      permission_suggestions: suggestionsOf(always),
    };
    this.request(id, request, (reply) => {
      const answer =
        "value" in reply
          ? decisionAnswer(reply.value)
          : programDenial(`The call was denied, as asking for approval failed: ${reply.error}`);
      void this.client.send("answer", { id, answer });
      if (answer.interrupt) void this.client.send("interrupt");
    });
  }
}
