import type { Agent } from "../../agent/agent.ts";
import { Turn } from "../../agent/turn.ts";
import { configuredHooks, type HookSource, hooksAreOff } from "../../extensions/hooks/sources.ts";
import { MAIN_AGENT } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Session } from "../../session/session.ts";

/** The session, once it has started. A subcommand's never does. */
export const current = (): { session?: Session } => ({});

/** Each source, with the turn that it ends with. */
const added = (): Map<HookSource, Turn | undefined> => new Map();

/** Adds the `hooks` of a skill's or an agent's frontmatter, for as long as `owner` lasts. The caller checks trust. */
export function addHooks(owner: Turn | Agent, table: JsonObject, from: Pick<HookSource, "origin" | "plugin">): void {
  const [agent, turn] = owner instanceof Turn ? [owner.agent, owner] : [owner, undefined];
  if (Object.keys(table).length === 0) return;
  const { Stop, SubagentStop, ...others } = table;
  const own = agent.id === MAIN_AGENT ? table : { ...others, SubagentStop: [Stop ?? [], SubagentStop ?? []].flat() };
  agent.use(added).set({ table: own, ...from }, turn);
}

export function dropHooks(turn: Turn): void {
  const sources = turn.agent.use(added);
  for (const [source, owner] of sources) if (owner === turn) sources.delete(source);
}

export function hookSources(agent: Agent): HookSource[] {
  const { config } = agent.runtime;
  const own = [...lent(agent.parent), ...agent.use(added).keys()];
  return own.length === 0 || hooksAreOff(config) ? configuredHooks(config) : [...configuredHooks(config), ...own];
}

/** A skill's guard also covers the subagents that its turn starts. */
function lent(parent: Agent | undefined): HookSource[] {
  if (!parent) return [];
  return [...lent(parent.parent), ...[...parent.use(added)].flatMap(([source, turn]) => (turn ? [source] : []))];
}
