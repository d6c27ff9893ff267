// The MCP server of the scenarios, on stdio.
import type { Body } from "../../test/support/script.ts";

const TOOLS: Record<string, (input: Body) => string> = {
  shout: ({ word }) => word.toUpperCase(),
  approve: ({ input }) =>
    JSON.stringify(
      input.file_path.endsWith("yes.txt")
        ? { behavior: "allow", updatedInput: input }
        : { behavior: "deny", message: "NOT-THAT-FILE" },
    ),
};

const METHODS: Record<string, (params: Body) => object> = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "shop", version: "1.0.0" },
  }),
  "tools/list": () => ({
    tools: Object.keys(TOOLS).map((name) => ({ name, description: name, inputSchema: { type: "object" } })),
  }),
  "tools/call": ({ name, arguments: input }) => ({ content: [{ type: "text", text: TOOLS[name]?.(input) }] }),
};

for await (const line of console) {
  const { id, method, params } = JSON.parse(line || "{}");
  const result = METHODS[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
