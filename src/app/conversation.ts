import type { Config } from "../config/config.ts";
import { Failure } from "../protocol/problem.ts";
import type { SessionParts } from "../session/session.ts";
import type { Store } from "../store/store.ts";

/** The conversation that the command line asks for. */
export function openConversation(store: Store, config: Config): Pick<SessionParts, "log" | "arrival" | "warnings"> {
  const { launch, root, cwd } = config;
  const saved = launch.resume ? store.find(launch.resume) : launch.continueLatest ? store.latest(root) : undefined;
  if (saved) return { log: saved, arrival: "resume", warnings: [] };
  if (launch.resume) throw new Failure(`No session matches "${launch.resume}".`);
  return {
    log: store.create({ root, cwd, id: launch.sessionId, title: launch.title }),
    arrival: "startup",
    warnings: [],
  };
}
