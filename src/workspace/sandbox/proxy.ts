import { connect, createServer, isIP, type Socket } from "node:net";
import { isPublicAddress } from "../web/address.ts";
import { upstreamProxy } from "../web/upstream.ts";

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
  const refuse = (): void => {
    rules.onRefusal(host);
    answer(client, "403 Forbidden", `The sandbox does not allow connections to ${host}.`);
  };
  if (verdict === "refused") return refuse();

  const port = Number(url.port || 80);
  const upstream = upstreamProxy(tunnel ? "https" : "http", host, port);
  // Behind another proxy, that one may be alone in resolving public names.
  const addresses = await rules.resolve(host).catch((error: unknown) => (upstream ? [] : Promise.reject(error)));
  const onward = addresses.every(isPublicAddress) ? upstream : undefined;
  const usable = addresses.filter((address) => verdict === "anywhere" || isPublicAddress(address));
  if (!onward && usable.length === 0) return refuse();

  // To an address that was checked: a second look-up could give another.
  const remote = await (onward ? openProxy(onward) : open(usable, port));
  if (tunnel && !onward) client.write("HTTP/1.1 200 Connection established\r\n\r\n");
  else {
    const path = tunnel ? `${url.hostname}:${port}` : `${onward ? url.origin : ""}${url.pathname}${url.search}`;
    const lines = [
      `${method} ${path} ${version}`,
      `Host: ${tunnel ? path : url.host}`,
      ...headers.filter((line) => !/^(proxy-[\w-]+|connection|host):/i.test(line)),
      ...(onward?.username ? [`Proxy-Authorization: Basic ${loginOf(onward)}`] : []),
      // One request a connection, as the next could be for another host.
      ...(tunnel ? [] : ["Connection: close"]),
    ];
    remote.write(`${lines.join("\r\n")}\r\n\r\n`, "latin1");
  }
  remote.write(rest);
  splice(client, remote);
}

function loginOf({ username, password }: URL): string {
  return Buffer.from(decodeURIComponent(`${username}:${password}`)).toBase64();
}

async function openProxy({ protocol, hostname, port }: URL): Promise<Socket> {
  const host = hostname.replace(/^\[|\]$/g, "");
  if (protocol === "http:") return open([host], Number(port || 80));
  const { connect: secure } = await import("node:tls");
  return secure({ socket: await open([host], Number(port || 443)), host, servername: isIP(host) ? undefined : host });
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
