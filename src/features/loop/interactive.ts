import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import type { Tool } from "../../agent/tool.ts";
import { isOn } from "../../config/environment.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Session } from "../../session/session.ts";
import { started } from "../../session/started.ts";

export function sessionOf({ runtime, parent }: Agent): Session {
  const { session } = runtime.use(started);
  if (parent || !session) throw new Failure("Only the main conversation can schedule work.");
  return session;
}

/** Whether the session stays open between turns. */
export function staysOpen(runtime: Runtime): boolean {
  return runtime.config.launch.frontend !== "print" && runtime.attends("permission");
}

export function schedulingDisabled(): boolean {
  return isOn("CLAUDE_CODE_DISABLE_CRON");
}

/** The state key for whether a conversation's requests list the tools that schedule work. */
const LISTED = "scheduling";

/** A conversation keeps the list that it began with, in any frontend: a change would void the server's cache. */
export function listsScheduling({ main, runtime }: Agent): boolean {
  return main.state<boolean>(LISTED) ?? staysOpen(runtime);
}

export function keepListing(agent: Agent): void {
  agent.setState(LISTED, listsScheduling(agent));
}

/** Lists them only if they can be used here. For when the cache is lost anyway, or they are needed. */
export function renewListing(agent: Agent): void {
  agent.setState(LISTED, staysOpen(agent.runtime));
}

/** Adds the tools that schedule work, where they can be used or are listed. */
export function withScheduling(tools: readonly Tool[], extra: readonly Tool[], agent: Agent): readonly Tool[] {
  if (!(staysOpen(agent.runtime) || listsScheduling(agent)) || schedulingDisabled()) return tools;
  const { tools: named, bare } = agent.runtime.config.launch;
  return [...tools, ...extra.filter(({ name }) => named?.includes(name) ?? !bare)];
}
