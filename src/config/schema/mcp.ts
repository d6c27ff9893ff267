import * as z from "zod";

const table = z.record(z.string(), z.unknown());
const names = z.array(z.string());

export const TOOL_SEARCH = /^(true|false|auto(:\d{1,3})?)$/;

export const mcpSettings = {
  // Each server is checked as it connects, which keeps its schema out of start-up.
  mcp_servers: z
    .record(z.string(), table)
    .default({})
    .describe("MCP servers, as [mcp_servers.<name>] tables with a command and args, or a url"),
  mcp_tool_timeout: z.number().positive().default(600).describe("Seconds that a call to an MCP tool may take"),
  tool_search: z
    .string()
    .regex(TOOL_SEARCH, 'expected "auto", "auto:N", "true" or "false"')
    .default("auto")
    .describe(
      'When MCP tools wait behind ToolSearch: "auto" once they are large, "auto:N" from N% of the window, "true" or "false"',
    ),
  mcp: z
    .strictObject({
      enable_all: z.boolean().default(true).describe("Start every server in a trusted project's .mcp.json"),
      enabled: names.default([]).describe("The servers in .mcp.json to start when enable_all is off"),
      disabled: names.default([]).describe("The servers in .mcp.json to leave off"),
      allowed: z
        .array(table)
        .optional()
        .describe("The only servers that may run: serverName, serverCommand, serverUrl"),
      denied: z.array(table).default([]).describe("Servers that may never run, in the same form"),
    })
    .prefault({}),
};
