import type { Client, Params, RequestName, Response } from "../protocol/client.ts";
import { toBlocks } from "../protocol/content.ts";
import { Failure } from "../protocol/problem.ts";
import type { SessionRequests } from "../protocol/requests/session.ts";
import { findCommand, shippedCommands, slashCommands } from "./dispatch.ts";
import type { Handlers } from "./feature.ts";
import type { Session } from "./session.ts";

/** How much of a long session a frontend is given to show. */
const SNAPSHOT_CHARS = 8_000_000;

const sessionHandlers: Pick<Handlers, keyof SessionRequests> = {
  start: (session) => session.start(),
  submit: (session, submission) => session.submit(submission),
  async command(session, { name, words }) {
    const command = findCommand(await shippedCommands(session.features), name);
    if (!command) throw new Failure(`There is no command ${name}.`);
    session.store.onWarning((warning) => session.runtime.notify("warning", warning));
    const args = words.join(" ");
    const submission = { content: toBlocks(`/${name} ${args}`.trim()) };
    return session.inbox.run({ submission, invocation: { command, args, words, fromShell: true } });
  },
  interrupt(session) {
    for (const feature of session.features) feature.interrupted?.(session);
    return session.inbox.interrupt();
  },
  withdraw: ({ inbox }) => inbox.withdraw(),
  answer: ({ runtime }, { id, answer }) => runtime.interactions.answer(id, answer),
  reply: ({ runtime }, reply) => runtime.clientCalls.reply(reply),
  retryNow: ({ inbox }) => inbox.turn?.skipWait?.(),
  commands: async (session) =>
    (await slashCommands(session)).map(({ name, aliases, args, summary }) => ({ name, aliases, args, summary })),
  tools: ({ agent }) => agent.prefix().tools.map(({ name }) => name),
  close: (session) => session.close(),
};

/** A client for a session in this process. */
export function localClient(session: Session): Client {
  const handlers: Partial<Handlers> = Object.assign(
    {},
    sessionHandlers,
    ...session.features.map(({ requests }) => requests),
  );
  const { runtime, inbox } = session;
  return {
    async send<Name extends RequestName>(name: Name, ...params: Params<Name>): Promise<Response<Name>> {
      const handler = handlers[name];
      if (!handler) throw new Failure(`This session does not take the request "${name}".`);
      return handler(session, ...params);
    },
    snapshot: async (options) => ({
      seq: runtime.events.seq,
      status: runtime.status,
      interactions: runtime.interactions.open,
      queued: inbox.queued,
      underWay: runtime.events.underWay,
      ...(options?.entries ? session.agent.log.tail(SNAPSHOT_CHARS) : { entries: [], omitted: 0 }),
    }),
    subscribe: (afterSeq, listener) => runtime.events.subscribe(afterSeq, listener),
  };
}
