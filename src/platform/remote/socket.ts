import { rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import type { Line, Receiver } from "./wire.ts";

/** A peer that reads nothing, such as a suspended one, is dropped once this much waits for it. */
const MAX_UNSENT_BYTES = 128 * 1024 * 1024;

type Meet<In, Out, End = Receiver<In>> = (line: Line<Out>) => End;

/** Carries JSON, one message a line. */
function carry<In, Out, End extends Receiver<In>>(socket: Socket, meet: Meet<In, Out, End>): End {
  const end = meet({
    send(message) {
      if (socket.writableLength > MAX_UNSENT_BYTES) socket.destroy();
      if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
    },
    close: () => void socket.end(),
  });
  let partial = "";
  socket.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    try {
      for (const line of lines) end.receive(JSON.parse(line));
    } catch {
      socket.destroy();
    }
  });
  // "close" follows an error.
  socket.on("error", () => {}).on("close", () => end.closed());
  return end;
}

/** Whoever can enter the folder of `path` can connect. Disposing says goodbye to each peer. */
export async function listen<In, Out>(path: string, meet: Meet<In, Out>): Promise<AsyncDisposable> {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    carry(socket, meet);
  });
  rmSync(path, { force: true });
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(path, resolve));
  return {
    async [Symbol.asyncDispose]() {
      server.close();
      const flushed = [...sockets].map((socket) => new Promise<void>((resolve) => socket.end(resolve)));
      await Promise.race([Promise.all(flushed), Bun.sleep(1000)]);
      rmSync(path, { force: true });
    },
  };
}

export function dial<In, Out, End extends Receiver<In>>(path: string, meet: Meet<In, Out, End>): Promise<End> {
  return new Promise((resolve, reject) => {
    const socket: Socket = connect(path, () => resolve(carry(socket, meet))).once("error", reject);
  });
}
