import type { Connection } from "../../extensions/mcp/connection.ts";
import { nearestName } from "../../platform/suggest.ts";
import { Failure, UsageFailure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { ACTIONS } from "./command.ts";
import { addServer, removeServer, switchServer } from "./edit.ts";
import type { Hub } from "./hub.ts";
import { signIn } from "./sign-in.ts";
import { mcpState, openHub } from "./state.ts";
import { serverDetails, serverTable, stateOf } from "./views.ts";

const NONE = "No MCP servers are set up. Add one with chanto mcp add <name> <url>, or <name> -- <command>.";

export async function manage(context: CommandContext): Promise<void> {
  const { session, words, fromShell, show } = context;
  const [typed, ...rest] = words;
  const action = ACTIONS.find((one) => one === (typed ?? "list"));
  if (!action) {
    const near = nearestName(typed ?? "", ACTIONS);
    throw new UsageFailure(`There is no mcp ${typed}.`, {
      fix: near ? `Did you mean ${near}?` : `Use ${ACTIONS.join(", ")}.`,
    });
  }
  if (action === "add" || action === "add-json" || action === "remove") {
    show(action === "remove" ? removeServer(context, rest) : addServer(context, action, rest));
    return fromShell ? undefined : session.reconfigure();
  }

  const name = rest.join(" ");
  if (action !== "list" && !name) throw new UsageFailure(`mcp ${action} needs a server's name.`);
  const hub = await hubFor(
    context,
    (server) => action === "list" || (server === name && ["get", "login"].includes(action)),
  );
  if (action !== "list") return act(context, hub, action, find(hub, name));
  if (hub.connections.length === 0) return show(NONE);
  if (typed || fromShell || !session.runtime.attends("select"))
    return show(serverTable(hub.connections, context.agent));
  await panel(context, hub);
}

/** From the shell no session has started, so only the servers that the command is about are connected. */
export async function hubFor(
  { session, fromShell, turn }: CommandContext,
  wanted: (name: string) => boolean,
  waitMs?: number,
): Promise<Hub> {
  const { runtime } = session;
  const hub = await (runtime.use(mcpState).waking?.() ?? openHub(session));
  if (!fromShell) return hub;
  hub.quiet = true;
  hub.follow(runtime.use(mcpState).readServers(), ({ name }) => wanted(name));
  await hub.settle(turn.signal, waitMs);
  return hub;
}

function find({ connections }: Hub, name: string): Connection {
  const found = connections.find((connection) => connection.name === name);
  if (found) return found;
  const near = nearestName(
    name,
    connections.map((connection) => connection.name),
  );
  throw new Failure(`There is no MCP server ${name}.`, {
    fix: near ? `Did you mean ${near}?` : "mcp list shows them.",
  });
}

async function act(context: CommandContext, hub: Hub, action: string, connection: Connection): Promise<void> {
  const { session, agent, show, fromShell } = context;
  const { name, remote, declared } = connection;
  if (action === "get") return show(serverDetails(connection, agent));
  if (action === "enable" || action === "disable") {
    const disabled = action === "disable";
    // One that a flag gave is only this session's.
    if (declared.scope !== "flags") switchServer(session.runtime.config.root, name, !disabled);
    const servers = hub.connections.map((one) => (one === connection ? { ...declared, disabled } : one.declared));
    if (!fromShell) hub.follow(servers);
    return show(
      `${disabled ? "Disabled" : "Enabled"} ${name}${declared.scope === "flags" ? "" : " for this project"}.`,
    );
  }
  if (action !== "reconnect") {
    if (!connection.server) throw connection.failure();
    if (!remote) throw new Failure(`${name} runs as a program, and has no login.`);
    if (action === "login") await signIn(context, name, remote);
    else remote.logins.forget();
    show(action === "login" ? `Logged in to ${name}.` : `Logged out of ${name}.`);
    if (action === "logout") return fromShell ? undefined : connection.connect();
  }
  await connection.connect();
  if (connection.status !== "connected") throw new Failure(agent.redact(connection.failure().message));
  show(`${name}: ${stateOf(connection)}.`);
}

async function panel(context: CommandContext, hub: Hub): Promise<void> {
  const { ask, agent } = context;
  const options = hub.connections.map((one) => ({ value: one.name, label: one.name, detail: stateOf(one) }));
  const [name] = (await ask({ kind: "select", title: "MCP servers", options }))?.values ?? [];
  if (name === undefined) return;
  const connection = find(hub, name);
  const { status, remote, server } = connection;
  const offered: [action: string, label: string, applies: unknown][] = [
    ["login", "Log in", status === "needs-auth"],
    ["reconnect", "Reconnect", status !== "disabled" && server],
    ["logout", "Log out", remote?.logins.saved.tokens],
    ["disable", "Disable for this project", status !== "disabled"],
    ["enable", "Enable for this project", status === "disabled"],
  ];
  const actions = offered.filter(([, , applies]) => applies).map(([value, label]) => ({ value, label }));
  const view = serverDetails(connection, agent);
  const [action] = (await ask({ kind: "select", title: name, view, options: actions }))?.values ?? [];
  await (action ? act(context, hub, action, connection) : panel(context, hub));
}
