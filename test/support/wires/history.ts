import type { HttpFailure, ModelRequest, SeenMessage } from "../script.ts";

/** `JSON.stringify` writes a surrogate as an escape only where it stands alone. */
const LONE_SURROGATE = /(?<!\\)(?:\\\\)*\\ud[89a-f][0-9a-f]{2}/;

/** How a real server would turn this history down, if it would. */
export function historyFault({ wire, body, messages }: ModelRequest): HttpFailure | undefined {
  if (LONE_SURROGATE.test(JSON.stringify(body))) {
    return { status: 400, message: "The request body is not valid JSON: no low surrogate in string" };
  }
  const calls = messages.flatMap((message) => message.calls ?? []);
  if (calls.some(({ input }) => typeof input !== "object")) {
    return { status: wire === "chat" ? 500 : 400, message: "Failed to parse tool call arguments as JSON" };
  }
  if (wire === "messages" && calls.some(({ id }) => !/^[a-zA-Z0-9_-]+$/.test(id ?? ""))) {
    return { status: 400, message: "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'" };
  }
  const unpaired = pairingFault(messages, wire === "ollama");
  return unpaired ? { status: 400, message: unpaired } : undefined;
}

/** Ollama pairs a result with its call by position, the other wires by id. */
function pairingFault(messages: SeenMessage[], byPosition: boolean): string | undefined {
  let open: (string | undefined)[] = [];
  for (const { role, calls = [], callId } of messages) {
    if (role === "tool") {
      const index = open.findIndex((id) => byPosition || id === callId);
      if (index < 0) return `unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${callId}`;
      open.splice(index, 1);
    } else if (open.length > 0) break;
    else open = calls.map(({ id }) => id);
  }
  if (open.length === 0) return undefined;
  return `\`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${open.join(", ")}`;
}
