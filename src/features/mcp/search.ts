import * as z from "zod";
import { defineTool } from "../../agent/tool.ts";
import { waitFor } from "../../platform/process.ts";
import { plural } from "../../platform/text.ts";
import { hintOf } from "./listing.ts";
import { pendingOf, shelf } from "./shelf.ts";
import type { McpTool } from "./tools.ts";

export const toolSearchTool = defineTool({
  name: "ToolSearch",
  description: 'Loads deferred MCP tools. query: "select:name1,name2", or keywords; "+word" must match.',
  category: "search",
  schema: z.object({ query: z.string().min(1), max_results: z.int().min(1).max(50).default(5) }),
  listed: (agent) => agent.use(shelf).needsSearch,
  label: ({ query }) => query,
  access: () => [],
  async run({ query, max_results }, { agent, signal }) {
    const own = agent.use(shelf);
    let { found, unknown } = search(own.tools, query, max_results);
    // What is wanted may be on a server that is still starting.
    while (pendingOf(agent).some(({ name }) => found.length === 0 || unknown.length > 0 || query.includes(name))) {
      await waitFor(Promise.race(pendingOf(agent).map(({ settled }) => settled)), undefined, signal);
      signal.throwIfAborted();
      ({ found, unknown } = search(own.tools, query, max_results));
    }
    own.load(found.map(({ name }) => name));
    const lines = [
      found.length > 0 ? "Loaded, and ready to call:" : "No MCP tool matches. Try other words.",
      ...found.map((tool) => `${tool.name}: ${hintOf(tool)}`),
      ...unknown.map((name) => `There is no MCP tool named ${name}.`),
      ...pendingOf(agent).map(({ name }) => `The server ${name} is still connecting.`),
    ];
    const matches = found.map(({ name }) => name);
    return { content: lines.join("\n"), display: { summary: plural(found.length, "tool"), data: { query, matches } } };
  },
});

function search(tools: McpTool[], query: string, most: number): { found: McpTool[]; unknown: string[] } {
  const [, selected] = /^\s*select:(.*)$/is.exec(query) ?? [];
  if (selected !== undefined) {
    const names = selected.split(/[\s,]+/).filter(Boolean);
    const isNamed = (tool: McpTool, name: string): boolean =>
      [tool.name, tool.offered.name, ...(tool.aliases ?? [])].some((one) => one.toLowerCase() === name.toLowerCase());
    return {
      found: [...new Set(names.flatMap((name) => tools.filter((tool) => isNamed(tool, name))))],
      unknown: names.filter((name) => !tools.some((tool) => isNamed(tool, name))),
    };
  }
  const words = query.toLowerCase().match(/\+?[^\s,+]+/g) ?? [];
  const scored = tools.map((tool) => ({ tool, score: scoreOf(tool, words) })).filter(({ score }) => score > 0);
  const best = scored.sort((a, b) => b.score - a.score).slice(0, most);
  return { found: best.map(({ tool }) => tool), unknown: [] };
}

/** A word counts most as a whole part of the name, and least in the description. */
function scoreOf(tool: McpTool, words: string[]): number {
  const name = `${tool.name} ${tool.offered.name}`.toLowerCase();
  const parts = `${tool.connection.name} ${tool.offered.name}`
    .split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u)
    .map((part) => part.toLowerCase());
  const description = tool.description.toLowerCase();
  let total = 0;
  for (const given of words) {
    const word = given.replace(/^\+/, "").replace(/(?<=\w{3})s$/, "");
    const inName = parts.includes(word) || parts.includes(`${word}s`) ? 10 : name.includes(word) ? 5 : 0;
    const score = inName + (description.includes(word) ? 2 : 0);
    if (score === 0 && given.startsWith("+")) return 0;
    total += score;
  }
  return total;
}
