import type { Config } from "../../config/config.ts";
import type { AgentDefinition } from "../../extensions/agents/definition.ts";
import { agentDefinitions } from "../../extensions/agents/definitions.ts";
import { BUILT_IN_TYPES } from "../subagents/types.ts";

/** The user's definitions, then the built-in types that they do not replace. */
export function agentTypes(config: Config): AgentDefinition[] {
  const own = agentDefinitions(config);
  return [...own, ...BUILT_IN_TYPES.filter(({ name }) => !own.some((one) => one.name === name))];
}
