import type { Agent } from "../../agent/agent.ts";
import { valueAt } from "../../config/merge.ts";
import { SETTING_STATE } from "../../protocol/entry.ts";
import type { Launch } from "../../protocol/launch.ts";
import type { Log } from "../../store/log.ts";

/** What `--tools` and `--disallowed-tools` said. */
interface ToolLimits {
  tools?: string[];
  deny?: string[];
}

function limitsOf({ tools, overrides }: Launch): ToolLimits | undefined {
  const deny = valueAt(overrides, ["permissions", "deny"]) as string[] | undefined;
  return tools || deny ? { ...(tools && { tools }), ...(deny && { deny }) } : undefined;
}

export function saveToolLimits(agent: Agent): void {
  const limits = limitsOf(agent.runtime.config.launch);
  if (!agent.parent && (limits || agent.state(SETTING_STATE.tools)))
    agent.setState(SETTING_STATE.tools, limits ?? null);
}

/** The launch of a fork, with those limits of its original's that it does not replace. */
export function withToolLimits(launch: Launch, log: Log, warn: (message: string) => void): Launch {
  const saved = log.all("state").findLast(({ key }) => key === SETTING_STATE.tools)?.value as ToolLimits | null;
  const own = limitsOf(launch);
  const tools = own?.tools ? undefined : saved?.tools;
  const deny = own?.deny ? undefined : saved?.deny;
  const flags = [tools && `--tools "${tools.join(",")}"`, deny && `--disallowed-tools "${deny.join(",")}"`];
  const named = flags.filter(Boolean).join(" ");
  if (!named) return launch;
  // A script written for Claude Code may plan with few tools, and count on a fork to have them all.
  if (launch.frontend === "print") {
    warn(`The original session ran with ${named}. In print mode a fork does not: give that again to keep it.`);
    return launch;
  }
  warn(`This fork keeps the original's ${named}. To lift that, resume the fork without it.`);
  const permissions = deny && { permissions: { ...Object(launch.overrides.permissions), deny } };
  return { ...launch, tools: tools ?? launch.tools, overrides: { ...launch.overrides, ...permissions } };
}
