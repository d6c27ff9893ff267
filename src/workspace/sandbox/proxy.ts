import { connect, createServer, type Socket } from "node:net";
import { isPublicAddress } from "../web/address.ts";

export interface ProxyRules {
  /** With "public", the host may only be reached at an address on the open internet. */
  judge(host: string): "anywhere" | "public" | "refused";
  onRefusal(host: string): void;
  resolve(host: string): Promise<string[]>;
}

const MAX_HEAD_BYTES = 64 * 1024;
const REQUEST_LINE = /^([A-Z]+) (\S+) (HTTP\/1\.[01])$/;

/** An HTTP proxy on a Unix socket. It answers 403 for a host that the rules refuse, without looking the name up. */
export async function startProxy(path: string, rules: ProxyRules): Promise<Disposable> {
  const clients = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (client) => {
    clients.add(client);
    client.on("close", () => clients.delete(client)).on("error", () => client.destroy());
    let received = Buffer.alloc(0);
    const abandon = (): void => void client.destroy();
    client.on("end", abandon).on("data", function gather(chunk: Buffer) {
      received = Buffer.concat([received, chunk]);
      const end = received.indexOf("\r\n\r\n");
      if (end < 0 && received.length < MAX_HEAD_BYTES) return;
      client.pause().off("data", gather).off("end", abandon);
      serve(client, received.toString("latin1", 0, Math.max(end, 0)), received.subarray(end + 4), rules).catch(
        (error: Error) => answer(client, "502 Bad Gateway", error.message),
      );
    });
  });
  await new Promise<void>((listening, failed) => server.once("error", failed).listen(path, listening));
  return {
    [Symbol.dispose]() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}

async function serve(client: Socket, head: string, rest: Buffer, rules: ProxyRules): Promise<void> {
  const [first = "", ...headers] = head.split("\r\n");
  const [, method, target = "", version] = REQUEST_LINE.exec(first) ?? [];
  const tunnel = method === "CONNECT";
  const url = URL.parse(tunnel ? `http://${target}` : target);
  if (url?.protocol !== "http:") return answer(client, "400 Bad Request", "This is an HTTP proxy.");

  const host = url.hostname.replace(/^\[|\]$|\.$/g, "");
  const verdict = rules.judge(host);
  const addresses = verdict === "refused" ? [] : await rules.resolve(host);
  const usable = addresses.filter((address) => verdict === "anywhere" || isPublicAddress(address));
  if (usable.length === 0) {
    rules.onRefusal(host);
    return answer(client, "403 Forbidden", `The sandbox does not allow connections to ${host}.`);
  }

  // To an address that was checked: a second look-up could give another.
  const remote = await open(usable, Number(url.port || 80));
  if (tunnel) client.write("HTTP/1.1 200 Connection established\r\n\r\n");
  else {
    // One request a connection, as the next could be for another host.
    const kept = headers.filter((line) => !/^(proxy-[\w-]+|connection|host):/i.test(line));
    const lines = [
      `${method} ${url.pathname}${url.search} ${version}`,
      `Host: ${url.host}`,
      ...kept,
      "Connection: close",
    ];
    remote.write(`${lines.join("\r\n")}\r\n\r\n`, "latin1");
  }
  remote.write(rest);
  splice(client, remote);
}

/** Tries each address in turn. */
async function open([host, ...others]: string[], port: number): Promise<Socket> {
  try {
    return await new Promise<Socket>((connected, failed) => {
      const socket = connect({ host, port, allowHalfOpen: true }, () => connected(socket)).once("error", failed);
    });
  } catch (error) {
    if (others.length === 0) throw error;
    return open(others, port);
  }
}

function answer(client: Socket, status: string, text: string): void {
  client.resume().end(`HTTP/1.1 ${status}\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n${text}\n`);
}

/** Joins two connections until either fails or both have ended. */
export function splice(one: Socket, other: Socket): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on("error", () => to.destroy()).on("close", () => to.end());
    from.pipe(to);
  }
}
