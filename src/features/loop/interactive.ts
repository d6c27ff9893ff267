import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import type { Tool } from "../../agent/tool.ts";
import { isOn } from "../../config/environment.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Session } from "../../session/session.ts";

/** For `runtime.use`: how a tool reaches the session, to give it work later. */
export const home = (): { session?: Session } => ({});

export function sessionOf({ runtime, parent }: Agent): Session {
  const { session } = runtime.use(home);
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

/** Adds the tools that schedule work, where they can be used. The answer never changes during a session. */
export function withScheduling(tools: readonly Tool[], extra: readonly Tool[], { runtime }: Agent): readonly Tool[] {
  if (!staysOpen(runtime) || schedulingDisabled()) return tools;
  const { tools: named, bare } = runtime.config.launch;
  return [...tools, ...extra.filter(({ name }) => named?.includes(name) ?? !bare)];
}
