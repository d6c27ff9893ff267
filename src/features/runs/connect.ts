import { RemoteClient } from "../../platform/remote/client.ts";
import { dial } from "../../platform/remote/socket.ts";
import type { Ask, Tell } from "../../platform/remote/wire.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { findRun, isActive, runFile, START_GRACE_MS } from "./record.ts";

const RETRY_MS = 50;

/** A client for the run's session, or nothing if the run has ended. */
export async function connectTo(id: string): Promise<RemoteClient | undefined> {
  const deadline = performance.now() + START_GRACE_MS;
  for (; isActive(findRun(id)); await Bun.sleep(RETRY_MS)) {
    try {
      return await dial<Tell, Ask, RemoteClient>(runFile(id, "socket"), (line) => new RemoteClient(line));
    } catch (error) {
      // Its worker may be starting, or ending.
      if (performance.now() > deadline)
        throw new Failure(`Cannot reach run ${id}: ${toProblem(error).message}`, {
          fix: `See ${runFile(id, "worker.log")}.`,
        });
    }
  }
  return undefined;
}
