import type { Agent } from "../../agent/agent.ts";
import type { Connection } from "../../extensions/mcp/connection.ts";
import { withTilde } from "../../platform/paths.ts";
import { oneLine, plural } from "../../platform/text.ts";
import { isObject } from "../../protocol/json.ts";
import type { View } from "../../protocol/view.ts";
import { toolsOf } from "./tools.ts";

const STATES = { pending: "connecting", failed: "failed", "needs-auth": "needs login", disabled: "disabled" };

export function stateOf(connection: Connection): string {
  const { status } = connection;
  return status === "connected" ? `connected, ${plural(toolsOf(connection).length, "tool")}` : STATES[status];
}

export function serverTable(connections: Connection[], agent: Agent): View {
  const rows = connections.map((one) => [one.name, stateOf(one), one.declared.scope, agent.redact(targetOf(one))]);
  const problems = connections
    .filter(({ status }) => status === "failed" || status === "needs-auth")
    .map((one) => one.failure().problem)
    .map(
      ({ message, fix = "" }): View => ({
        kind: "text",
        text: agent.redact(`${message} ${fix}`.trim()),
        tone: "warning",
      }),
    );
  return {
    kind: "group",
    views: [{ kind: "table", columns: ["Server", "State", "Scope", "Target"], rows }, ...problems],
  };
}

/** Variables and headers often hold keys, so only their names are shown. */
export function serverDetails(connection: Connection, agent: Agent): View {
  const { declared, server, offer, problem } = connection;
  const listed = (names: string[]): string => oneLine(names.join(", "), 2000);
  const rows = Object.entries({
    Server: connection.name,
    State: stateOf(connection),
    Problem: problem,
    From: `${withTilde(declared.origin)} (${declared.scope})`,
    Transport: server?.transport ?? "",
    Target: targetOf(connection),
    Variables: listed([...Object.keys(server?.env ?? {}), ...(server?.env_vars ?? [])]),
    Headers: listed(Object.keys(server?.headers ?? {})),
    Tools: listed(toolsOf(connection).map(({ offered }) => offered.name)),
    Prompts: listed(offer?.prompts.map(({ name }) => name) ?? []),
  });
  const lines = rows.filter(([, value]) => value).map(([label, value]) => `${label}: ${value}`);
  return { kind: "text", text: agent.redact(lines.join("\n")) };
}

/** As it was written, with no variable filled in. */
function targetOf({ declared: { entry } }: Connection): string {
  return isObject(entry) ? oneLine([entry.url ?? entry.command ?? [], entry.args ?? []].flat().join(" "), 200) : "";
}
