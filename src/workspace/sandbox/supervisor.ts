/**
 * The program that a sandbox runs. It starts each command, so that all of a session's commands share the same
 * processes and loopback, and none pays for setting a sandbox up.
 */
import { readdirSync, writeFileSync } from "node:fs";
import { type Child, type Environment, startProcess } from "../../platform/process.ts";
import { type ExitMessage, encodeFrame, type Kind, readFrames, type StartMessage } from "./frames.ts";

const CANNOT_START = 126;
/** bubblewrap's init and this program. */
const OWN_PROCESSES = 2;

const children = new Map<number, Child>();
const proxyEnvironment = await bridgeToProxy(process.env.CHANTO_PROXY_SOCKET);

/** Blocks while Chanto is behind, which slows the command down in place of filling memory. */
function send(id: number, kind: Kind, body?: Uint8Array | string): void {
  writeFileSync(1, encodeFrame(id, kind, body));
}

async function run(id: number, { argv, options }: StartMessage): Promise<void> {
  let code = CANNOT_START;
  try {
    const env = { ...options.env, ...proxyEnvironment };
    const child = startProcess(argv, { ...options, env }, (chunk, stream) => send(id, stream, chunk));
    children.set(id, child);
    code = await child.exited;
  } catch (error) {
    send(id, "stdout", `The sandbox could not start the command in ${options.cwd}: ${(error as Error).message}\n`);
  }
  send(id, "exit", JSON.stringify({ code, busy: isBusy() } satisfies ExitMessage));
}

function isBusy(): boolean {
  return process.platform !== "linux" || readdirSync("/proc").filter((name) => /^\d/.test(name)).length > OWN_PROCESSES;
}

/** Programs cannot use a proxy on a Unix socket, so it gets a port on the sandbox's loopback. */
async function bridgeToProxy(socket: string | undefined): Promise<Environment> {
  if (!socket) return {};
  const { connect, createServer } = await import("node:net");
  const { splice } = await import("./proxy.ts");
  const server = createServer({ allowHalfOpen: true }, (client) =>
    splice(client, connect({ path: socket, allowHalfOpen: true })),
  );
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  const variables = Object.entries({
    http_proxy: url,
    https_proxy: url,
    all_proxy: url,
    no_proxy: "localhost,127.0.0.1,::1",
  });
  const bothCases = variables.flatMap(([name, value]) => [
    [name, value],
    [name.toUpperCase(), value],
  ]);
  return { ...Object.fromEntries(bothCases), NODE_USE_ENV_PROXY: "1" };
}

send(0, "ready");
await readFrames(Bun.stdin.stream(), ({ id, kind, body }) => {
  if (kind === "start") void run(id, JSON.parse(body.toString()));
  else void Promise.resolve(children.get(id)?.kill()).then(() => send(id, "killed"));
});
await Promise.allSettled([...children.values()].map((child) => child.kill()));
process.exit(0);
