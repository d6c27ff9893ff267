import { mkdirSync } from "node:fs";
import {
  type Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import type { Config } from "../../config/config.ts";
import { environment } from "../../config/environment.ts";
import { targetStatOf } from "../../platform/disk.ts";
import { resolvePath, withTilde } from "../../platform/paths.ts";
import { waitFor } from "../../platform/process.ts";
import { oneLine } from "../../platform/text.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { McpServerStatus } from "../../protocol/status.ts";
import { scrubbedEnvironment } from "../../workspace/secrets/environment.ts";
import { type Answerer, connectTo, type Limits, type Offer, readOffer } from "./client.ts";
import { type Definition, defineServer } from "./definition.ts";
import { Remote } from "./http.ts";
import { TOO_LARGE } from "./limit.ts";
import { RelayTransport } from "./relay.ts";
import { checkAllowed } from "./restrictions.ts";
import type { Declared } from "./sources.ts";
import { StdioTransport } from "./stdio.ts";

/** What a connection needs of its session. */
export interface Host extends Omit<Answerer, "listChanged"> {
  config(): Config;
  relay(message: JsonObject, signal: AbortSignal): Promise<JsonObject>;
  /** Its status or its offer has changed. */
  changed(): void;
}

const STARTUP_MS = 30_000;
const LONGEST_TIMER_MS = 2e9;
/** A server that announces changes without end is asked no more often than this. */
const RELIST_MS = 250;
const FAREWELL_MS = 300;

/** One server through its life. Nothing that goes wrong with it is thrown, except to a caller of `use`. */
export class Connection {
  status: McpServerStatus["status"] = "pending";
  /** Why it is not connected. */
  problem = "";
  /** Kept when the server goes away: the model's tools stay as they were, and the next call reconnects. */
  offer?: Offer;
  readonly name: string;
  /** Absent if the entry is wrong, or may not run. */
  readonly server?: Definition;
  readonly remote?: Remote;
  transport?: Transport;
  /** Ends when the latest attempt to connect has. */
  settled: Promise<void> = Promise.resolve();

  /** Fixed, so that a relative command never comes to mean a file in a folder that the session has moved to. */
  private readonly folder: string;
  private readonly root: string;
  private client?: Client;
  private life = new AbortController();
  private listing?: Promise<void>;
  private stale = false;
  private listedAt = 0;

  constructor(
    readonly declared: Declared,
    private readonly host: Host,
  ) {
    const { root, cwd } = host.config();
    this.name = declared.name;
    this.root = root;
    // A project's file is written for its top folder, wherever in it the session starts.
    this.folder = declared.scope === "project" ? root : cwd;
    try {
      const server = defineServer(declared, host.config());
      checkAllowed(this.name, server, host.config());
      this.server = server;
      if (server.transport === "http" || server.transport === "sse") this.remote = new Remote(this.name, server);
    } catch (error) {
      this.status = "failed";
      this.problem = `${toProblem(error).message} (${withTilde(declared.origin)})`;
    }
    if (declared.disabled) this.status = "disabled";
  }

  connect(): Promise<void> {
    const { server } = this;
    if (!server || this.status === "disabled") return this.settled;
    const closed = this.close();
    const life = new AbortController();
    this.life = life;
    this.become("pending");
    this.settled = closed.then(() => this.start(server, life.signal));
    return this.settled;
  }

  /** Makes a request, reconnecting first if need be. Throws a `Failure` that names the server. */
  async use<Result>(
    signal: AbortSignal,
    request: (client: Client, limits: Limits) => Promise<Result>,
  ): Promise<Result> {
    const timeout = this.callMs();
    for (let retried = false; ; retried = true) {
      if (!this.client && this.status !== "pending") void this.connect();
      await waitFor(this.settled, undefined, signal);
      signal.throwIfAborted();
      const { client, transport } = this;
      if (!client) throw this.failure();
      try {
        const result = await request(client, { signal, timeout });
        // A call may have changed the tools, and the model's next step should see that.
        if (this.listing) await waitFor(this.listing, 4 * RELIST_MS, signal);
        return result;
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof ProtocolError) throw new Failure(`${this.name}: ${error.message}`);
        if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
          throw new Failure(`The MCP server ${this.name} gave no answer in ${timeout / 1000} s.`);
        // The server has forgotten the session, so the request did not run.
        const expired = error instanceof SdkHttpError && error.status === 404 && transport?.sessionId && !retried;
        if (expired && this.client === client) void this.connect();
        if (expired) continue;
        const broke = !(error instanceof SdkError) || error instanceof SdkHttpError;
        if (this.client === client && this.remote && (broke || this.remote.challenge)) this.fail(error);
        throw this.client ? new Failure(`${this.name}: ${toProblem(error).message}`) : this.failure();
      }
    }
  }

  /** What is wrong, and the way out. */
  failure(): Failure {
    const { name } = this;
    if (this.status === "needs-auth")
      return new Failure(`The MCP server ${name} needs a login.`, {
        fix: `Run /mcp login ${name}, or chanto mcp login ${name}.`,
      });
    if (this.status === "disabled") return new Failure(`The MCP server ${name} is disabled.`);
    return new Failure(`The MCP server ${name} is not connected: ${this.problem || "it was closed"}`);
  }

  async close(): Promise<void> {
    const { transport } = this;
    this.life.abort();
    this.client = undefined;
    this.transport = undefined;
    if (transport instanceof StreamableHTTPClientTransport)
      await waitFor(Promise.allSettled([transport.terminateSession()]), FAREWELL_MS);
    await Promise.allSettled([transport?.close()]);
  }

  private async start(server: Definition, signal: AbortSignal): Promise<void> {
    const timeout = this.startupMs();
    const opening = this.open(server, { signal, timeout });
    try {
      if ((await waitFor(opening, timeout, signal)) !== "done")
        throw new Failure(`it gave no answer in ${timeout / 1000} s`);
      this.become("connected");
    } catch (error) {
      if (!signal.aborted) this.fail(error);
    }
  }

  private async open(server: Definition, limits: Limits & { signal: AbortSignal }): Promise<void> {
    const { signal } = limits;
    const answerer = { ...this.host, listChanged: () => this.relist() };
    const over = (kind: Definition["transport"], modern?: boolean): Promise<Client> => {
      signal.throwIfAborted();
      void this.transport?.close();
      this.transport = this.transportFor(server, kind);
      return connectTo(this.transport, limits, answerer, modern);
    };
    const client = await over(server.transport).catch((error: unknown) => {
      if (/unsupported protocol version/i.test(toProblem(error).message)) return over(server.transport, true);
      if (!(error instanceof SdkHttpError) || error.status >= 500 || this.remote?.challenge) throw error;
      return over("sse").catch(() => Promise.reject(error));
    });
    const lose = (error: unknown): void => void (this.client === client && this.fail(error));
    client.onclose = () => lose(new Failure("it closed the connection"));
    client.onerror = (error) => {
      // A new event stream would be a new session, with no handshake.
      if (error instanceof SseError) lose(error);
      // The library passes on only the text of a stream's error, and would leave the call waiting.
      else if (error.message.includes(TOO_LARGE)) lose(new Failure(TOO_LARGE));
    };
    this.stale = false;
    const offer = await readOffer(client, limits);
    signal.throwIfAborted();
    this.client = client;
    this.offer = offer;
    if (this.stale) this.relist();
  }

  private transportFor(server: Definition, kind: Definition["transport"]): Transport {
    if (kind === "sdk") return new RelayTransport(this.host.relay);
    if (this.remote && kind !== "stdio") return this.remote.transport(kind);
    const config = this.host.config();
    const whole = environment(config);
    const passed = Object.fromEntries(server.env_vars.map((name) => [name, whole[name]]));
    const env = { ...scrubbedEnvironment(config), CLAUDE_PROJECT_DIR: this.root, ...passed, ...server.env };
    const { plugin } = this.declared;
    const cwd = resolvePath(this.folder, server.cwd ?? ".");
    if (plugin) mkdirSync(plugin.data, { recursive: true });
    if (!targetStatOf(cwd)?.isDirectory()) throw new Failure(`there is no folder ${withTilde(cwd)}`);
    const command = server.command.startsWith("~/") ? resolvePath(cwd, server.command) : server.command;
    return new StdioTransport([command, ...server.args], { cwd, env });
  }

  private relist(): void {
    this.stale = true;
    const { client } = this;
    if (!client || this.listing) return;
    const { signal } = this.life;
    this.listing = (async () => {
      const pause = this.listedAt + RELIST_MS - performance.now();
      if (pause > 0) await Bun.sleep(pause);
      this.stale = false;
      this.listedAt = performance.now();
      const offer = await readOffer(client, { signal, timeout: this.startupMs() }).catch(() => undefined);
      this.listing = undefined;
      if (offer && !signal.aborted && !Bun.deepEquals(offer, this.offer)) {
        this.offer = offer;
        this.host.changed();
      }
      if (this.stale) this.relist();
    })();
  }

  private fail(error: unknown): void {
    const ending = this.transport instanceof StdioTransport ? this.transport.ending : undefined;
    const status = this.remote?.challenge ? "needs-auth" : "failed";
    void this.close();
    this.become(status, oneLine(ending ?? toProblem(error).message, 500));
  }

  private become(status: Connection["status"], problem = ""): void {
    this.status = status;
    this.problem = problem;
    this.host.changed();
  }

  private startupMs(): number {
    return this.limitMs(this.server?.startup_timeout_sec, "MCP_TIMEOUT", STARTUP_MS);
  }

  private callMs(): number {
    const usual = this.host.config().settings.mcp_tool_timeout * 1000;
    return this.limitMs(this.server?.tool_timeout_sec, "MCP_TOOL_TIMEOUT", usual);
  }

  /** Claude Code's variables are in milliseconds. */
  private limitMs(ownSeconds: number | undefined, variable: string, usual: number): number {
    const given = ownSeconds ? ownSeconds * 1000 : Number(environment(this.host.config())[variable]);
    return Math.min(given > 0 ? given : usual, LONGEST_TIMER_MS);
  }
}
