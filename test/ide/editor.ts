import { join } from "node:path";
import { type App, eventually, writeFiles } from "../support/index.ts";

export interface Finding {
  message: string;
  line?: number;
  severity?: string;
}

interface Options {
  name?: string;
  folders?: string[];
  /** Sent as soon as the socket opens, before the handshake. */
  greeting?: object;
  /** Accepts the socket and then says nothing. */
  mute?: boolean;
}

/** An editor's plugin as claudecode.nvim documents it: a lock file, and MCP on a WebSocket behind a token. */
export class MockEditor {
  readonly token = crypto.randomUUID().replaceAll("-", "");
  readonly received = [];
  readonly sockets = new Set<Bun.ServerWebSocket>();
  readonly port: number;
  /** What the language server says of each file, asked anew for each request. */
  findings: () => Record<string, Finding[]> = () => ({});
  /** Answers a tool in place of the usual behaviour, with a result or an error. */
  readonly overrides: Record<string, (input) => object | undefined> = {};
  private readonly server: Bun.Server<undefined>;

  constructor(
    private readonly app: App,
    private readonly options: Options = {},
  ) {
    this.server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: (request, server) =>
        request.headers.get("x-claude-code-ide-authorization") === this.token && server.upgrade(request)
          ? undefined
          : new Response("Invalid authentication token", { status: 400 }),
      websocket: {
        open: (socket) => {
          this.sockets.add(socket);
          if (options.greeting) this.send(options.greeting);
        },
        close: (socket) => void this.sockets.delete(socket),
        message: (_, text) => this.handle(JSON.parse(`${text}`)),
      },
    });
    this.port = this.server.port as number;
    this.writeLock();
    app.owned.defer(() => this.quit());
  }

  get lockPath(): string {
    return join(this.app.home, `.claude/ide/${this.port}.lock`);
  }

  writeLock(change: object = {}, prefix = ""): void {
    const { name: ideName = "Neovim", folders: workspaceFolders = [this.app.project] } = this.options;
    const lock = { pid: process.pid, workspaceFolders, ideName, transport: "ws", authToken: this.token, ...change };
    writeFiles("/", { [this.lockPath]: prefix + JSON.stringify(lock) });
  }

  send(message: object): void {
    for (const socket of this.sockets) socket.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  select(file: string, text: string, [line, character] = [0, 0], [endLine, endCharacter] = [line, text.length]): void {
    const selection = { start: { line, character }, end: { line: endLine, character: endCharacter }, isEmpty: !text };
    this.send({ method: "selection_changed", params: { text, filePath: this.app.path(file), selection } });
  }

  mention(file: string, lineStart?: number, lineEnd?: number): void {
    this.send({ method: "at_mentioned", params: { filePath: this.app.path(file), lineStart, lineEnd } });
  }

  calls(name: string) {
    return this.received.filter(({ method, params }) => method === "tools/call" && params.name === name);
  }

  /** Waits for a tool to be called. */
  async called(name: string, index = 0) {
    const { id, params } = await eventually(
      () => this.calls(name)[index],
      () => `${name} among ${JSON.stringify(this.received)}`,
    );
    return { input: params.arguments, reply: (...texts: string[]) => this.send({ id, ...textResult(...texts) }) };
  }

  quit(): void {
    void this.server.stop(true);
  }

  private handle(message): void {
    this.received.push(message);
    const { id, method, params } = message;
    if (id === undefined || this.options.mute) return;
    const answer = method === "initialize" ? { result: HANDSHAKE } : this.answer(params.name, params.arguments);
    if (answer) this.send({ id, ...answer });
  }

  private answer(name: string, input): object | undefined {
    if (this.overrides[name]) return this.overrides[name](input);
    if (name === "close_tab" || name === "closeAllDiffTabs") return textResult("TAB_CLOSED");
    if (name !== "getDiagnostics") return undefined;
    const files = Object.entries(this.findings()).map(([file, findings]) => ({
      uri: Bun.pathToFileURL(this.app.path(file)).href,
      diagnostics: findings.map(({ message, line = 0, severity = "Error" }) => ({
        message,
        severity,
        source: "ts",
        range: { start: { line, character: 0 }, end: { line, character: 1 } },
      })),
    }));
    return textResult(JSON.stringify(files.filter(({ uri }) => !input.uri || uri === input.uri)));
  }
}

const HANDSHAKE = {
  protocolVersion: "2024-11-05",
  capabilities: { logging: {}, tools: { listChanged: true } },
  serverInfo: { name: "mock-editor", version: "1.0.0" },
};

export function textResult(...texts: string[]): object {
  return { result: { content: texts.map((text) => ({ type: "text", text })) } };
}

/** A session that is connected to a new editor. */
export async function connected(app: App, launch: Parameters<App["open"]>[0] = {}) {
  const editor = new MockEditor(app);
  const session = await app.open(launch);
  await session.submit("/ide connect");
  const status = async () => (await session.client.snapshot()).status.ide;
  /** Selects, and waits for the session to have heard of it. */
  const select = async (...args: Parameters<MockEditor["select"]>) => {
    const seen = session.events.length;
    editor.select(...args);
    await eventually(() => session.events.slice(seen).some((event) => event.type === "status" && event.change.ide));
  };
  return { editor, session, status, select };
}
