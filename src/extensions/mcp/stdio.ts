import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { type Child, type Environment, startProcess, waitFor } from "../../platform/process.ts";
import { oneLine } from "../../platform/text.ts";
import { Janitor } from "../../workspace/shell/janitor.ts";
import { MAX_MESSAGE_BYTES, TOO_LARGE } from "./limit.ts";

const KEPT_STDERR_BYTES = 2000;
/** How long a server has to end by itself once its input is closed. */
const POLITE_MS = 100;

/** The library's own transport leaves a server's children running, and the server too if Chanto is killed. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server is gone. */
  ending?: string;

  private child?: Child;
  private input?: ReadableStreamDefaultController<Uint8Array>;
  private ended?: Promise<void>;
  private readonly decoder = new TextDecoder();
  private line = "";
  private unread = 0;
  private stderr: Uint8Array = new Uint8Array();

  constructor(
    private readonly argv: string[],
    private readonly place: { cwd: string; env: Environment },
  ) {}

  async start(): Promise<void> {
    const stdin = new ReadableStream<Uint8Array>({
      start: (controller) => {
        this.input = controller;
      },
      cancel: () => {
        this.input = undefined;
      },
    });
    const child = startProcess(this.argv, { ...this.place, stdin, tethered: true }, (chunk, stream) => {
      if (stream === "stdout") this.read(chunk);
      else this.stderr = Buffer.concat([this.stderr, chunk.subarray(-KEPT_STDERR_BYTES)]).subarray(-KEPT_STDERR_BYTES);
    });
    const janitor = new Janitor();
    janitor.atEnd("kill", "-s", "KILL", "--", `-${child.pid}`);
    this.child = child;
    this.ended = child.exited.then(async (code) => {
      const said = oneLine(new TextDecoder().decode(this.stderr), KEPT_STDERR_BYTES).slice(-400);
      this.ending ??= `it exited with code ${code}${said && `: ${said}`}`;
      this.onclose?.();
      await janitor.finish(false);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.input?.enqueue(Buffer.from(serializeMessage(message)));
  }

  async close(): Promise<void> {
    const { child, input } = this;
    this.input = undefined;
    input?.close();
    if (!child) return;
    if ((await waitFor(child.exited, POLITE_MS)) !== "done") await child.kill();
    await this.ended;
  }

  private read(chunk: Uint8Array): void {
    if (this.ending) return;
    this.unread += chunk.length;
    const lines = this.decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = this.line + lines[0];
    this.line = lines.pop() ?? "";
    // Many servers also log to standard output.
    for (const line of lines) if (line.includes('"jsonrpc"')) this.deliver(line);
    if (this.unread <= MAX_MESSAGE_BYTES) return;
    this.ending = TOO_LARGE;
    this.line = "";
    void this.close();
  }

  private deliver(line: string): void {
    let message: JSONRPCMessage;
    try {
      message = deserializeMessage(line);
    } catch {
      return;
    }
    this.unread = 0;
    this.onmessage?.(message);
  }
}
