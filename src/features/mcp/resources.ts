import * as z from "zod";
import type { Agent } from "../../agent/agent.ts";
import type { Prompt } from "../../agent/policy.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Turn } from "../../agent/turn.ts";
import type { Connection } from "../../extensions/mcp/connection.ts";
import { fromResources } from "../../extensions/mcp/content.ts";
import { namesTool } from "../../permissions/rules.ts";
import { clipMiddle, oneLine } from "../../platform/text.ts";
import { type InputBlock, textOf } from "../../protocol/content.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { attachmentText } from "../../protocol/requests/composer.ts";
import { attachmentRoom, mentionedWords } from "../composer/attach.ts";
import { grants } from "../permissions/grants.ts";
import { connectionsOf } from "./shelf.ts";
import { qualified } from "./tools.ts";

const FEW_MENTIONS = 5;
const MOST_MENTIONS = 50;

const listTool = defineTool({
  name: "ListMcpResources",
  aliases: ["ListMcpResourcesTool"],
  description: "Lists the resources of MCP servers.",
  category: "search",
  schema: z.object({ server: z.string().optional() }),
  label: ({ server }) => server ?? "",
  access: () => [],
  async run({ server }, { agent, signal }) {
    const connections = server ? [named(agent, server)] : readable(agent);
    const lists = connections.map((connection) =>
      resourceLines(connection, signal).catch((error: unknown) => [toProblem(error).message]),
    );
    const text = (await Promise.all(lists)).map((lines, at) =>
      [`Server ${connections[at]?.name}:`, ...lines].join("\n"),
    );
    signal.throwIfAborted();
    return { content: text.join("\n\n") || "There are no resources." };
  },
});

const readTool = defineTool({
  name: "ReadMcpResource",
  aliases: ["ReadMcpResourceTool"],
  description: "Reads one resource of an MCP server.",
  category: "other",
  schema: z.object({ server: z.string(), uri: z.string() }),
  label: ({ server, uri }) => `${server}:${uri}`,
  access: () => [],
  run: async ({ server, uri }, { agent, signal }) => ({ content: await read(named(agent, server), uri, signal) }),
});

export const RESOURCE_TOOLS: readonly Tool[] = [listTool, readTool];

export function mentionedServers(prompt: Prompt, connections: Connection[]): Connection[] {
  const words = prompt.automatic || connections.length === 0 ? [] : mentionedWords(prompt);
  return connections.filter(({ name }) => words.some((word) => word.startsWith(`${name}:`)));
}

/** Until the colon is typed, a few from each server whose name starts so. After it, those that hold the rest. */
export function resourceMentions(agent: Agent, query: string): string[] {
  const typed = query.toLowerCase();
  return readable(agent).flatMap(({ name, offer }) => {
    const prefix = `${name}:`.toLowerCase();
    const mentions = (offer?.resourceUris ?? [])
      .filter((uri) => /^[^\s\p{C}]+$/u.test(uri))
      .map((uri) => `${name}:${uri}`);
    if (!typed.startsWith(prefix)) return prefix.startsWith(typed) ? mentions.slice(0, FEW_MENTIONS) : [];
    const rest = typed.slice(prefix.length);
    return mentions.filter((one) => one.toLowerCase().includes(rest, prefix.length)).slice(0, MOST_MENTIONS);
  });
}

/** Adds the resources that a prompt names as `@server:uri`. */
export async function attachResources(prompt: Prompt, turn: Turn): Promise<void> {
  const { agent, signal } = turn;
  if (prompt.automatic || !textOf(prompt.content).includes("@")) return;
  const connections = readable(agent);
  const mentions = [...new Set(mentionedWords(prompt))].flatMap((word) => {
    const connection = connections.find(({ name }) => word.startsWith(`${name}:`));
    const uri = word.slice((connection?.name.length ?? 0) + 1);
    return connection && uri ? [{ connection, uri, word }] : [];
  });
  for (const { connection, uri, word } of mentions) {
    try {
      const blocks = await read(connection, uri, signal);
      const share = Math.floor((await attachmentRoom(turn)) / mentions.length);
      const text = attachmentText(word, clipMiddle(textOf(blocks), share));
      prompt.content.push({ type: "text", text }, ...blocks.filter(({ type }) => type === "image"));
    } catch (error) {
      signal.throwIfAborted();
      agent.runtime.notify("warning", agent.redact(`@${word} was not attached: ${toProblem(error).message}`));
    }
  }
}

/** A rule that denies a whole server covers its resources too. */
function readable(agent: Agent): Connection[] {
  const denials = grants(agent.runtime).rules.filter(({ effect }) => effect === "deny");
  return connectionsOf(agent).filter(
    ({ name, offer }) => offer?.hasResources && !denials.some((rule) => namesTool(rule, [qualified(name)])),
  );
}

function named(agent: Agent, server: string): Connection {
  const connections = readable(agent);
  const found = connections.find(({ name }) => qualified(name) === qualified(server));
  if (found) return found;
  throw new Failure(`No MCP server named ${server} has resources for you.`, {
    fix: `These have: ${connections.map(({ name }) => name).join(", ") || "none"}.`,
  });
}

async function read(connection: Connection, uri: string, signal: AbortSignal): Promise<InputBlock[]> {
  const { contents } = await connection.use(signal, (client, limits) => client.readResource({ uri }, limits));
  return fromResources(contents);
}

function resourceLines(connection: Connection, signal: AbortSignal): Promise<string[]> {
  return connection.use(signal, async (client, limits) => {
    const [{ resources }, templates] = await Promise.all([
      client.listResources(undefined, limits),
      client.listResourceTemplates(undefined, limits).catch(() => undefined),
    ]);
    const patterns = templates?.resourceTemplates.map((one) => ({ ...one, uri: one.uriTemplate })) ?? [];
    return [...resources, ...patterns].map(({ uri, name, description = "" }) =>
      [uri, name, oneLine(description, 200)].filter(Boolean).join(" · "),
    );
  });
}
