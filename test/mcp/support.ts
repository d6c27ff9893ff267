import { join } from "node:path";
import type { Launch } from "../../src/protocol/launch.ts";
import { type App, eventually, type LocalSession } from "../support/index.ts";

const EVERYTHING = Bun.resolveSync("@modelcontextprotocol/server-everything/dist/index.js", import.meta.dir);

export const everything = { command: process.execPath, args: [EVERYTHING, "stdio"] };

/** A small server that misbehaves in the way that `mode` names. */
export function small(mode = "plain", more: object = {}) {
  return { command: process.execPath, args: [join(import.meta.dir, "small-server.ts"), mode], ...more };
}

export const BYPASS = { overrides: { mode: "bypassPermissions" } };

/** Opens a session with these servers, and waits until none is connecting. */
export async function openWith(
  app: App,
  mcpServers: Launch["mcpServers"],
  launch: Partial<Launch> = BYPASS,
): Promise<LocalSession> {
  const session = await app.open({ mcpServers, ...launch });
  await settled(session);
  return session;
}

export async function statuses(session: LocalSession): Promise<Record<string, string>> {
  const { status } = await session.client.snapshot();
  return Object.fromEntries(status.mcpServers.map(({ name, status }) => [name, status]));
}

export async function settled(session: LocalSession): Promise<Record<string, string>> {
  await eventually(
    async () => !Object.values(await statuses(session)).includes("pending"),
    () => "the servers to connect",
  );
  return statuses(session);
}

export function freePort(): number {
  using probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return probe.port;
}

/** Starts the reference server on a port, until the app ends. */
export async function serveEverything(app: App, kind: "streamableHttp" | "sse"): Promise<string> {
  const port = freePort();
  const server = Bun.spawn([process.execPath, EVERYTHING, kind], {
    env: { ...app.env, PORT: String(port) },
    cwd: app.project,
    stdio: ["ignore", "ignore", "ignore"],
  });
  app.owned.defer(() => server.kill("SIGKILL"));
  const origin = `http://127.0.0.1:${port}`;
  await eventually(
    () => fetch(origin).catch(() => undefined),
    () => "the server to listen",
  );
  return `${origin}/${kind === "sse" ? "sse" : "mcp"}`;
}
