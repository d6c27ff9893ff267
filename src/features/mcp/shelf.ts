import type { Agent } from "../../agent/agent.ts";
import { toolTokens } from "../../agent/prefix.ts";
import type { Tool } from "../../agent/tool.ts";
import { environment } from "../../config/environment.ts";
import { TOOL_SEARCH } from "../../config/schema/mcp.ts";
import type { Connection } from "../../extensions/mcp/connection.ts";
import { clipMiddle, estimateTokens } from "../../platform/text.ts";
import type { Model } from "../../protocol/model.ts";
import type { Cost } from "../../session/feature.ts";
import { deferredListing } from "./listing.ts";
import { mcpState } from "./state.ts";
import type { McpTool } from "./tools.ts";

const LOADED = "mcp-loaded";
const USUAL_PERCENT = 10;
/** Every request pays for the definitions, however large the window. Only `auto:N` goes past this. */
const USUAL_MOST_TOKENS = 2000;
const MAX_INSTRUCTION_BYTES = 4000;
/** Past this in all, a server whose tools are deferred keeps its instructions until one of them is loaded. */
const DEFERRED_INSTRUCTION_BYTES = 2000;

/** Which MCP tools one conversation's requests carry. Once one has been sent it stays, and in its place. */
export class Shelf {
  /** A subagent's own servers. */
  readonly own: Connection[] = [];
  /** Names, in the order that they are sent. */
  private shown: Set<string>;
  private deferred = new Set<string>();
  private expects = false;
  private sent = false;
  private version?: number;

  constructor(private readonly agent: Agent) {
    this.shown = new Set(this.loaded);
  }

  get needsSearch(): boolean {
    return this.deferred.size > 0 || this.expects;
  }

  get canSearch(): boolean {
    return this.mode !== "false" && this.agent.tools().some(({ name }) => name === "ToolSearch");
  }

  /** Tells the model how to reach the servers that its prompt did not wait for. */
  expect(pending: Connection[]): void {
    this.expects = true;
    const names = pending.map(({ name }) => name).join(", ");
    this.agent.remind(`These MCP servers are starting, and ToolSearch waits for their tools: ${names}`, "mcp-pending");
  }

  /** The ones that the rules leave to this conversation. */
  get tools(): McpTool[] {
    return this.agent.tools().filter(isMcp);
  }

  shows(name: string): boolean {
    return this.shown.has(name);
  }

  sorted(tools: readonly Tool[]): readonly Tool[] {
    const byName = new Map(tools.filter(isMcp).map((tool) => [tool.name, tool]));
    if (byName.size === 0) return tools;
    const names = new Set([...this.shown, ...byName.keys()]);
    return [...tools.filter((tool) => !isMcp(tool)), ...[...names].flatMap((name) => byName.get(name) ?? [])];
  }

  load(names: string[]): void {
    const fresh = names.filter((name) => !this.shown.has(name));
    if (fresh.length === 0) return;
    for (const name of fresh) this.shown.add(name);
    this.agent.setState(LOADED, [...this.shown]);
    this.tell();
  }

  /** Decides for each tool that is new whether it is sent or deferred. */
  async arrange(model: Model | undefined): Promise<void> {
    const limit = await this.tokenLimit(model);
    if (!this.sent) this.shown = new Set(this.loaded);
    const { tools } = this;
    const optional = tools.filter(({ alwaysLoad }) => !alwaysLoad);
    const defers = tokensOf(optional) + estimateTokens(serversOf(optional).map(instructionsOf).join("")) >= limit;
    for (const tool of tools) if (tool.alwaysLoad || !defers) this.shown.add(tool.name);
    // One that has been loaded stays listed, so that the list is not sent again.
    const waits = ({ name }: Tool): boolean =>
      !this.shows(name) || this.deferred.has(name) || this.loaded.includes(name);
    this.deferred = new Set(optional.filter(waits).map(({ name }) => name));
  }

  /** Before a request: takes in what has changed since the last. */
  async commit(version: number, model: Model | undefined): Promise<void> {
    if (version === this.version) return;
    this.version = version;
    await this.arrange(model);
    this.sent = true;
    this.tell();
  }

  /** Queues the servers' instructions and the deferred tools' names, unless the model has them. */
  tell(): void {
    const { agent, tools } = this;
    for (const connection of this.instructing(tools))
      agent.remind(
        `The MCP server ${connection.name} says this about its own use:\n${instructionsOf(connection)}`,
        `mcp:${connection.name}`,
      );
    const listing = [...this.listing(tools).values()].join("\n");
    if (listing)
      agent.remind(`These MCP tools exist, and ToolSearch loads their parameters:\n${listing}`, "mcp-deferred");
  }

  costs(): Cost[] {
    const { tools } = this;
    const [listing, instructing] = [this.listing(tools), this.instructing(tools)];
    return [...Map.groupBy(tools, ({ connection }) => connection)].map(([connection, own]) => {
      const instructions = estimateTokens(instructionsOf(connection));
      const sent = tokensOf(own.filter(({ name }) => this.shows(name))) + estimateTokens(listing.get(connection) ?? "");
      return {
        name: connection.name,
        kind: "MCP server",
        listing: sent + (instructing.includes(connection) ? instructions : 0),
        full: tokensOf(own) + instructions,
      };
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.own.map((connection) => connection.close()));
  }

  private get loaded(): string[] {
    return this.agent.state<string[]>(LOADED) ?? [];
  }

  private listing(tools: McpTool[]): Map<Connection, string> {
    // By name, since loading a tool moves it.
    const deferred = tools.filter(({ name }) => this.deferred.has(name));
    return deferredListing(deferred.sort((a, b) => (a.name < b.name ? -1 : 1)));
  }

  private instructing(tools: McpTool[]): Connection[] {
    const all = serversOf(tools).filter(instructionsOf);
    if (Buffer.byteLength(all.map(instructionsOf).join("")) <= DEFERRED_INSTRUCTION_BYTES) return all;
    return serversOf(tools.filter(({ name }) => this.shows(name))).filter(instructionsOf);
  }

  /** From how many tokens of definitions they are deferred. */
  private async tokenLimit(model: Model | undefined): Promise<number> {
    if (!model || !this.canSearch) return Infinity;
    if (this.mode === "true") return 0;
    const [, percent] = this.mode.split(":");
    const share = ((await model.window()) * Number(percent ?? USUAL_PERCENT)) / 100;
    return percent ? share : Math.min(share, USUAL_MOST_TOKENS);
  }

  private get mode(): string {
    const { agent } = this;
    const given = (environment(agent.runtime.config).ENABLE_TOOL_SEARCH ?? "").trim().toLowerCase();
    const word = { 1: "true", 0: "false" }[given] ?? given;
    return TOOL_SEARCH.test(word) ? word : agent.settings.tool_search;
  }
}

/** For `agent.use`. */
export function shelf(agent: Agent): Shelf {
  return new Shelf(agent);
}

/** The servers that a conversation reaches. A subagent's own hides the session's of that name. */
export function connectionsOf(agent: Agent): Connection[] {
  const all = [...(agent.runtime.use(mcpState).hub?.connections ?? []), ...agent.use(shelf).own];
  return [...new Map(all.map((connection) => [connection.name, connection])).values()];
}

/** Those with an attempt to connect under way, so that waiting for one always gets somewhere. */
export function pendingOf(agent: Agent): Connection[] {
  return connectionsOf(agent).filter(({ settled }) => Bun.peek.status(settled) === "pending");
}

function isMcp(tool: Tool): tool is McpTool {
  return "connection" in tool;
}

function serversOf(tools: McpTool[]): Connection[] {
  return [...new Set(tools.map(({ connection }) => connection))];
}

function tokensOf(tools: Tool[]): number {
  return tools.reduce((sum, tool) => sum + toolTokens(tool), 0);
}

function instructionsOf({ offer }: Connection): string {
  return clipMiddle(offer?.instructions ?? "", MAX_INSTRUCTION_BYTES);
}
