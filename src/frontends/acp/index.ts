import { agent, MessageTooLargeError, methods, ndJsonStream } from "@agentclientprotocol/sdk";
import { writeOut } from "../../platform/stdio.ts";
import type { Launch } from "../../protocol/launch.ts";
import { Failure } from "../../protocol/problem.ts";
import type { ServerHost } from "../../protocol/server.ts";
import { explained } from "./errors.ts";
import { Threads } from "./threads.ts";

/** Serves an editor over the Agent Client Protocol, until standard input ends. */
export async function acp(host: ServerHost, launch: Launch): Promise<number> {
  const threads = new Threads(host, launch);
  const { initialize, session } = methods.agent;
  const connection = agent({ name: "chanto" })
    .onRequest(initialize, ({ params, client }) => threads.initialize(client, params))
    .onRequest(session.new, ({ params }) => explained(() => threads.create(params)))
    .onRequest(session.load, ({ params }) => explained(() => threads.reopen(params, { replay: true })))
    .onRequest(session.resume, ({ params }) => explained(() => threads.reopen(params, { replay: false })))
    .onRequest(session.list, ({ params }) => explained(() => threads.list(params)))
    .onRequest(session.setTitle, ({ params }) => explained(() => threads.rename(params)))
    .onRequest(session.delete, ({ params }) => explained(() => threads.delete(params.sessionId)))
    .onRequest(session.close, ({ params }) => explained(() => threads.get(params.sessionId).close()))
    .onRequest(session.prompt, ({ params, signal }) =>
      explained(() => threads.get(params.sessionId).prompt(params.prompt, signal)),
    )
    .onRequest(session.setMode, ({ params }) =>
      explained(async () => void (await threads.get(params.sessionId).configure("mode", params.modeId))),
    )
    .onRequest(session.setConfigOption, ({ params: { sessionId, configId, value } }) =>
      explained(async () => ({ configOptions: await threads.get(sessionId).configure(configId, String(value)) })),
    )
    .onNotification(session.cancel, ({ params }) => threads.find(params.sessionId)?.cancel())
    .connect(ndJsonStream(new WritableStream<Uint8Array>({ write: writeOut }), Bun.stdin.stream()));

  await Promise.race([connection.closed, new Promise((end) => host.closing.addEventListener("abort", end))]);
  await threads.closeAll();
  const { reason } = connection.signal;
  if (reason instanceof MessageTooLargeError)
    throw new Failure(`${reason.message}.`, { fix: "The sessions are saved. Send a file's path, not its content." });
  return 0;
}
