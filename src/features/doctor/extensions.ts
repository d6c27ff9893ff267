import type { Connection } from "../../extensions/mcp/connection.ts";
import { declaredServers } from "../../extensions/mcp/sources.ts";
import type { CommandContext } from "../../session/command.ts";
import { extensionProblems } from "../extensions/check.ts";
import { inventory } from "../extensions/problems.ts";
import { error, type Finding, ok, WAIT_MS, warning } from "./finding.ts";

export async function checkExtensions(context: CommandContext): Promise<Finding[]> {
  const { config } = context.session.runtime;
  const fix = "Correct it, then run chanto check-extensions.";
  const problems = new Set(await extensionProblems(context, config));
  return [ok(inventory(config)), ...[...problems].map((message) => warning({ message, fix }))];
}

/** A session reports on its own connections. From the shell, the servers are started as a session would start them. */
export async function checkMcp(context: CommandContext): Promise<Finding[]> {
  const { servers, problems } = declaredServers(context.session.runtime.config);
  const unread = problems.map((message) => error({ message, fix: "Correct it, then run chanto mcp list." }));
  if (servers.length === 0) return unread.length > 0 ? unread : [ok("no servers")];

  const [{ hubFor }, { stateOf }] = await Promise.all([import("../mcp/manage.ts"), import("../mcp/views.ts")]);
  const hub = await hubFor(context, () => true, 0);
  await hub.settle(context.turn.signal, WAIT_MS);
  return [...hub.connections.map((one) => troubleWith(one) ?? ok(`${one.name}: ${stateOf(one)}`)), ...unread];
}

function troubleWith(connection: Connection): Finding | undefined {
  const { name, status, declared } = connection;
  if (status === "connected" || status === "disabled") return undefined;
  if (status === "pending")
    return warning({
      message: `${name} has not answered in ${WAIT_MS / 1000} s.`,
      fix: `chanto mcp get ${name} waits longer.`,
    });
  const fix = `Correct its entry in ${declared.origin}, or run chanto mcp disable ${name}.`;
  return error({ fix, ...connection.failure().problem });
}
