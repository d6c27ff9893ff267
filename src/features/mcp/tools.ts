import type { CallToolResult, Tool as Offered } from "@modelcontextprotocol/client";
import * as z from "zod";
import type { Tool } from "../../agent/tool.ts";
import type { Offer } from "../../extensions/mcp/client.ts";
import type { Connection } from "../../extensions/mcp/connection.ts";
import { fromContent } from "../../extensions/mcp/content.ts";
import { clipMiddle, oneLine } from "../../platform/text.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { shelf } from "./shelf.ts";

export interface McpTool extends Tool {
  connection: Connection;
  /** As the server gave it. */
  offered: Offered;
  alwaysLoad: boolean;
}

/** The longest that every model server takes. */
const MAX_NAME_CHARS = 64;
const MAX_DESCRIPTION_BYTES = 4000;

const made = new WeakMap<Connection, { offer?: Offer; tools: McpTool[] }>();

/** `mcp__server__item`, in the characters that tools and commands may have. */
export function qualified(server: string, item = ""): string {
  return `mcp__${server}__${item}`.replace(/[^\w-]/g, "_");
}

/** A tool that has not changed stays the same object. */
export function toolsOf(connection: Connection): McpTool[] {
  const { offer, server } = connection;
  const known = made.get(connection);
  if (known && known.offer === offer) return known.tools;
  const before = new Map(known?.tools.map((tool) => [tool.name, tool]));
  const taken = new Set<string>();
  const tools = (offer?.tools ?? [])
    .filter(({ name }) => (server?.enabled_tools?.includes(name) ?? true) && !server?.disabled_tools.includes(name))
    .map((offered) => {
      const full = qualified(connection.name, offered.name);
      const digest = Bun.hash.crc32(`${connection.name}/${offered.name}`).toString(16).padStart(8, "0");
      const fits = full.length <= MAX_NAME_CHARS && !taken.has(full);
      const name = fits ? full : `${full.slice(0, MAX_NAME_CHARS - digest.length - 1)}_${digest}`;
      taken.add(name);
      const old = before.get(name);
      return old && Bun.deepEquals(old.offered, offered) ? old : toTool(connection, offered, name, fits ? [] : [full]);
    });
  made.set(connection, { offer, tools });
  return tools;
}

export function callTool(
  { connection, offered }: McpTool,
  input: JsonObject,
  signal: AbortSignal,
  progress?: (text: string) => void,
): Promise<CallToolResult> {
  return connection.use(signal, (client, limits) =>
    client.callTool(
      { name: offered.name, arguments: input },
      {
        ...limits,
        toolDefinition: offered,
        onprogress: ({ message, progress: done, total }) =>
          progress?.(oneLine(message ?? `${done}${total ? ` of ${total}` : ""}`, 200)),
      },
    ),
  );
}

function toTool(connection: Connection, offered: Offered, name: string, aliases: string[]): McpTool {
  const parameters = parametersOf(offered.inputSchema);
  const tool: McpTool = {
    connection,
    offered,
    alwaysLoad: connection.server?.always_load === true || offered._meta?.["anthropic/alwaysLoad"] === true,
    name,
    aliases,
    description: clipMiddle(offered.description ?? offered.title ?? offered.name, MAX_DESCRIPTION_BYTES),
    category: "other",
    parameters,
    // The server judges the rest. A model that called a deferred tool blindly learns its parameters here.
    get schema() {
      return z.looseObject({}).superRefine((input, context) => {
        const missing = offered.inputSchema.required?.filter((key) => !Object.hasOwn(input, key)) ?? [];
        if (missing.length > 0) context.addIssue(`${missing.join(", ")} must be given: ${JSON.stringify(parameters)}`);
      });
    },
    listed: (agent) => agent.use(shelf).shows(name),
    label: (input) =>
      oneLine(
        Object.entries(input)
          .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
          .join(", "),
        200,
      ),
    access: () => [{ kind: "external", claimsReadOnly: offered.annotations?.readOnlyHint === true }],
    async run(input, { signal, progress }) {
      const { content = [], structuredContent, isError } = await callTool(tool, input, signal, progress);
      const onlyData = structuredContent !== undefined && !content.some(({ type }) => type === "text");
      const data = onlyData ? [{ type: "text", text: JSON.stringify(structuredContent) } as const] : [];
      return { content: await fromContent([...data, ...content]), isError };
    },
  };
  return tool;
}

/** Model servers refuse a whole request if one tool has a choice at the top of its schema. */
function parametersOf({ $schema: _, anyOf, oneOf, allOf, ...schema }: JsonObject): JsonObject {
  const branches = [anyOf, oneOf, allOf].flat().filter(isObject);
  return { ...schema, properties: Object.assign({}, ...branches.map((one) => one.properties), schema.properties) };
}
