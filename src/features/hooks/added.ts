import type { Agent } from "../../agent/agent.ts";
import { configuredHooks, type HookSource, hooksAreOff } from "../../extensions/hooks/sources.ts";
import type { JsonObject } from "../../protocol/json.ts";

const added = (): HookSource[] => [];

/** Adds the `hooks` of a skill's or an agent's frontmatter, for as long as `agent` lasts. The caller checks trust. */
export function addHooks(agent: Agent, table: JsonObject, from: Pick<HookSource, "origin" | "plugin">): void {
  if (Object.keys(table).length === 0) return;
  const { Stop, SubagentStop, ...others } = table;
  const own = agent.parent ? { ...others, SubagentStop: [Stop ?? [], SubagentStop ?? []].flat() } : table;
  agent.use(added).push({ table: own, ...from });
}

/** A guard that a skill gave the main conversation covers its subagents too. */
export function hookSources(agent: Agent): HookSource[] {
  const { config } = agent.runtime;
  const own = agent.parent ? [...agent.main.use(added), ...agent.use(added)] : agent.use(added);
  return own.length === 0 || hooksAreOff(config) ? configuredHooks(config) : [...configuredHooks(config), ...own];
}
