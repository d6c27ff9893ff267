import type { Agent } from "../../agent/agent.ts";
import { declare, hasManagedServers } from "../../extensions/mcp/sources.ts";
import { waitFor } from "../../platform/process.ts";
import { started } from "../../session/started.ts";
import { shelf } from "./shelf.ts";
import { openHub } from "./state.ts";

/**
 * Connects the servers that an agent's definition spells out, for that conversation alone. They end with it.
 * An item that is only a name is one of the session's servers, which every agent has.
 */
export async function connectAgentServers(agent: Agent, items: unknown[], signal: AbortSignal): Promise<void> {
  const { runtime } = agent;
  const { session } = runtime.use(started);
  const { own } = agent.use(shelf);
  const servers = items.flatMap((item) => declare(item, { scope: "agent", origin: "an agent's definition" }));
  if (!session || servers.length === 0 || runtime.config.launch.strictMcpConfig || hasManagedServers()) return;
  const hub = await openHub(session);
  if (own.length === 0) {
    own.push(...servers.map((server) => hub.create(server)));
    for (const connection of own) hub.start(connection);
  }
  await waitFor(Promise.all(own.map(({ settled }) => settled)), undefined, signal);
}
