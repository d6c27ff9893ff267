import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

function server(): McpServer {
  const made = new McpServer({ name: "modern", version: "1" });
  made.registerTool("hello", {}, () => ({ content: [{ type: "text", text: "Hello" }] }));
  return made;
}

/** Speaks only the revisions of the protocol that have no handshake. */
export const modernHandler = createMcpHandler(server, { legacy: "reject" });

if (import.meta.main) serveStdio(server, { legacy: "reject" });
