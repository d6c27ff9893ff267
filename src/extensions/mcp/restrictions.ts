import type { Config } from "../../config/config.ts";
import { valueAt } from "../../config/merge.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Definition } from "./definition.ts";

/** Throws unless the allow and deny lists let this server run. */
export function checkAllowed(name: string, server: Definition, { settings, layers }: Config): void {
  const matches = ({ serverName, serverCommand, serverUrl }: JsonObject): boolean =>
    serverName === name ||
    (server.transport === "stdio"
      ? Bun.deepEquals(serverCommand, [server.command, ...server.args])
      : typeof serverUrl === "string" && server.url !== "" && matchesUrl(serverUrl, new URL(server.url)));
  if (settings.mcp.denied.some(matches)) throw new Failure("it is on the list of denied MCP servers");

  // Lists add up, but nobody may add to an administrator's.
  const managed = layers
    .filter(({ scope }) => scope === "managed")
    .map(({ values }) => valueAt(values, ["mcp", "allowed"]) as JsonObject[] | undefined)
    .filter((list) => list !== undefined);
  const allowed = managed.length > 0 ? managed.flat() : settings.mcp.allowed;
  if (!allowed || server.transport === "sdk") return;
  // Anyone can choose a name, so where commands or addresses are listed a name is not enough.
  const exact = allowed.filter((one) => (server.transport === "stdio" ? one.serverCommand : one.serverUrl));
  if (!(exact.length > 0 ? exact : allowed).some(matches))
    throw new Failure("it is not on the list of allowed MCP servers");
}

/** A `*` in the host never reaches into the path. A pattern with no path covers every path. */
function matchesUrl(pattern: string, url: URL): boolean {
  const [, origin = "", path = "/*"] = /^((?:[^/]*:\/\/)?[^/]*)(\/.*)?$/s.exec(pattern) ?? [];
  const fits = (glob: string, text: string): boolean =>
    new RegExp(`^${glob.split("*").map(RegExp.escape).join(".*")}$`).test(text);
  return fits(origin.toLowerCase(), url.origin.replace(/\.(?=(:\d+)?$)/, "")) && fits(path, url.pathname + url.search);
}
