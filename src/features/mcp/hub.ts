import type { Agent } from "../../agent/agent.ts";
import type { Prompt } from "../../agent/policy.ts";
import { isChosen, type Tool } from "../../agent/tool.ts";
import type { Turn } from "../../agent/turn.ts";
import { Connection } from "../../extensions/mcp/connection.ts";
import { RelayTransport } from "../../extensions/mcp/relay.ts";
import type { Declared } from "../../extensions/mcp/sources.ts";
import { resolvePath } from "../../platform/paths.ts";
import { waitFor } from "../../platform/process.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Command } from "../../session/command.ts";
import type { Cost } from "../../session/feature.ts";
import type { Session } from "../../session/session.ts";
import { promptCommands } from "./prompts.ts";
import { attachResources, mentionedServers, RESOURCE_TOOLS, resourceMentions } from "./resources.ts";
import { toolSearchTool } from "./search.ts";
import { connectionsOf, pendingOf, shelf } from "./shelf.ts";
import { type McpTool, toolsOf } from "./tools.ts";

/** Where the model cannot search for tools, a prompt that is sent this soon after a server was started waits for it. */
const GRACE_MS = 2000;

/** A session's servers. */
export class Hub {
  connections: Connection[] = [];
  /** Goes up whenever a server or what it offers changes. */
  version = 0;
  /** Set by a command that reports for itself. */
  quiet = false;

  private graceEnds = 0;
  private readonly closing = new Set<Promise<void>>();

  constructor(private readonly session: Session) {
    // The feature adds its tools early, for the rules to filter. They go last, so that the list only grows at its end.
    session.policies.push({ tools: (tools, agent) => agent.use(shelf).sorted(tools) });
  }

  /** Starts and stops servers to match the list. One whose entry is the same keeps running. */
  follow(servers: Declared[], connects: (server: Declared) => boolean = () => true): void {
    if (this.session.runtime.closing.signal.aborted) return;
    const before = this.connections;
    this.connections = servers.map((declared) => {
      const fresh = this.create(declared);
      const isSame = (old: Connection): boolean => Bun.deepEquals([old.declared, old.server], [declared, fresh.server]);
      return before.find(isSame) ?? fresh;
    });
    for (const old of before) if (!this.connections.includes(old)) this.retire(old);
    for (const fresh of this.connections) if (!before.includes(fresh) && connects(fresh.declared)) this.start(fresh);
    this.publish();
  }

  create(declared: Declared): Connection {
    const { session } = this;
    const { runtime } = session;
    const { name } = declared;
    let reported = "";
    const connection: Connection = new Connection(declared, {
      config: () => runtime.config,
      relay: (message, signal) => runtime.callClient("mcp", { server: name, message }, signal),
      roots() {
        const { root, cwd, settings } = runtime.config;
        return [root, ...settings.permissions.additional_directories.map((path) => resolvePath(cwd, path))];
      },
      elicit: async (request, signal) =>
        (await import("./elicitation.ts")).elicit(session.agent, name, request, this.during(signal)),
      sample: async (request, signal) =>
        (await import("./sampling.ts")).sample(session.agent, name, request, this.during(signal)),
      changed: () => {
        this.publish();
        if (connection.problem && connection.problem !== reported) this.warn(connection);
        if (connection.status !== "pending") reported = connection.problem;
      },
    });
    return connection;
  }

  start(connection: Connection): void {
    this.graceEnds = performance.now() + GRACE_MS;
    if (connection.status === "failed") this.warn(connection);
    void connection.connect();
  }

  /** Waits until each server has connected or failed. */
  async settle(signal = this.session.runtime.closing.signal, timeoutMs?: number): Promise<void> {
    await waitFor(Promise.all(this.connections.map(({ settled }) => settled)), timeoutMs, signal);
  }

  join(tools: readonly Tool[], agent: Agent): readonly Tool[] {
    const { launch } = agent.runtime.config;
    const connections = connectionsOf(agent);
    const taken = new Set([launch.permissionPromptTool]);
    const own = connections.flatMap(toolsOf).filter(({ name }) => !taken.has(name) && taken.add(name));
    const helpers = [
      ...(connections.some(({ offer }) => offer?.hasResources) ? RESOURCE_TOOLS : []),
      ...(connections.length > 0 ? [toolSearchTool] : []),
    ].filter((tool) => isChosen(tool, launch) ?? true);
    return [...tools, ...helpers, ...own];
  }

  /** Any connected server's tool, whether or not the model may call it. */
  tool(name: string): McpTool | undefined {
    return this.connections.flatMap(toolsOf).find((tool) => tool.name === name || tool.aliases?.includes(name));
  }

  shelve(agent: Agent): Promise<void> {
    return agent.use(shelf).arrange(agent.choice.model);
  }

  async brief(agent: Agent): Promise<void> {
    await this.shelve(agent);
    agent.use(shelf).tell();
  }

  async beforePrompt(prompt: Prompt, turn: Turn): Promise<void> {
    const { agent, signal } = turn;
    const own = agent.use(shelf);
    // An editor that hands over servers expects their tools from the first prompt.
    const { clientMcpServers = {} } = agent.runtime.config.launch;
    const handed = pendingOf(agent).filter(({ name }) => Object.hasOwn(clientMcpServers, name));
    const needed = [...handed, ...mentionedServers(prompt, pendingOf(agent))];
    await Promise.all(needed.map(({ settled }) => waitFor(settled, undefined, signal)));
    const pending = pendingOf(agent);
    const left = this.graceEnds - performance.now();
    if (pending.length > 0 && own.canSearch) own.expect(pending);
    else if (left > 0) await this.settle(signal, left);
    await this.beforeStep(turn);
    await attachResources(prompt, turn);
  }

  beforeStep(turn: Turn): Promise<void> {
    return turn.agent.use(shelf).commit(this.version, turn.model ?? turn.agent.choice.model);
  }

  /** The `server:uri` mentions that go on from what has been typed after an `@`. */
  completeResource(agent: Agent, query: string): string[] {
    return resourceMentions(agent, query);
  }

  promptCommands(): Command[] {
    return this.connections.flatMap(promptCommands);
  }

  async costs(agent: Agent): Promise<Cost[]> {
    await this.shelve(agent);
    return agent.use(shelf).costs();
  }

  receive(server: string, message: JsonObject): void {
    const transport = this.connections.find(({ name }) => name === server)?.transport;
    if (transport instanceof RelayTransport) transport.receive(message);
  }

  async close(): Promise<void> {
    for (const connection of this.connections.splice(0)) this.retire(connection);
    await Promise.all(this.closing);
  }

  private retire(connection: Connection): void {
    // A call that was already under way must not start it again.
    connection.status = "disabled";
    const closed = connection.close().finally(() => this.closing.delete(closed));
    this.closing.add(closed);
  }

  /** A server's question ends with the turn that it came in. */
  private during(signal: AbortSignal): AbortSignal {
    const { inbox, runtime } = this.session;
    return AbortSignal.any([signal, inbox.turn?.signal ?? signal, runtime.closing.signal]);
  }

  private publish(): void {
    this.version++;
    this.session.runtime.setStatus({ mcpServers: this.connections.map(({ name, status }) => ({ name, status })) });
  }

  private warn(connection: Connection): void {
    if (this.quiet) return;
    const { runtime, agent } = this.session;
    const { message, fix } = connection.failure().problem;
    runtime.notify("warning", { message: agent.redact(message), fix });
  }
}
