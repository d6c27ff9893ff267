import type { Client } from "../../protocol/client.ts";
import { toProblem } from "../../protocol/problem.ts";
import type { Ask, Line, Receiver, Tell } from "./wire.ts";

/** Lends a session to the other end of a line, which hears its recent events and then every new one. */
export function serveClient(client: Client, line: Line<Tell>): Receiver<Ask> {
  const answer = async (ask: Ask): Promise<unknown> =>
    "snapshot" in ask ? client.snapshot(ask.snapshot) : client.send(ask.request, ...(ask.params as []));
  return {
    closed: client.subscribe(0, (event) => line.send({ event })),
    receive: (ask) =>
      void answer(ask).then(
        (value) => line.send({ id: ask.id, value }),
        (error: unknown) => line.send({ id: ask.id, problem: toProblem(error) }),
      ),
  };
}
