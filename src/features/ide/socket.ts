import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import type { Lock } from "./locks.ts";

/** MCP over a WebSocket to this machine, one message to a frame. */
export class SocketTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private socket?: WebSocket;

  constructor(
    private readonly lock: Lock,
    private readonly signal: AbortSignal,
  ) {}

  start(): Promise<void> {
    const { port, token } = this.lock;
    const headers: Record<string, string> = token ? { "x-claude-code-ide-authorization": token } : {};
    const socket = new WebSocket(`ws://127.0.0.1:${port}`, { protocols: ["mcp"], headers });
    this.socket = socket;
    socket.onmessage = ({ data }) => {
      try {
        this.onmessage?.(parseJSONRPCMessage(JSON.parse(String(data))));
      } catch (error) {
        this.onerror?.(error as Error);
      }
    };
    return new Promise((resolve, reject) => {
      this.signal.addEventListener("abort", () => reject(this.signal.reason));
      socket.onopen = () => resolve();
      socket.onclose = ({ reason }) => {
        reject(new Error(reason || "The connection was closed."));
        this.onclose?.();
      };
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.socket?.send(JSON.stringify(message));
  }

  async close(): Promise<void> {
    this.socket?.close();
  }
}
