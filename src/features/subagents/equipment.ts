import type { Policy } from "../../agent/policy.ts";
import type { Runtime } from "../../agent/runtime.ts";
import type { AgentDefinition } from "../../extensions/agents/definition.ts";

/** What a definition brings with it. */
export async function equip(_definition: AgentDefinition, _runtime: Runtime): Promise<Policy> {
  return {};
}
