import type { Config } from "../../config/config.ts";
import { defineServer } from "../../extensions/mcp/definition.ts";
import { declaredServers } from "../../extensions/mcp/sources.ts";
import { withTilde } from "../../platform/paths.ts";
import { toProblem } from "../../protocol/problem.ts";

export function checkServers(config: Config): string[] {
  const { servers, problems } = declaredServers(config);
  for (const server of servers.filter(({ disabled }) => !disabled)) {
    try {
      defineServer(server, config);
    } catch (error) {
      problems.push(`${withTilde(server.origin)}: MCP server ${server.name}: ${toProblem(error).message}`);
    }
  }
  return problems;
}
