import { existsSync } from "node:fs";
import type { Config } from "../config/config.ts";
import { pullRequestsIn } from "../features/sessions/pull-requests.ts";
import { findResumable, openSaved, type Resumable } from "../features/sessions/resumable.ts";
import { Failure } from "../protocol/problem.ts";
import type { SessionParts } from "../session/session.ts";
import type { Log } from "../store/log.ts";
import type { Store } from "../store/store.ts";

/** How far `-c` looks past sessions that cannot be read. */
const CONTINUE_CANDIDATES = 20;

/** The conversation that the command line asks for. */
export async function openConversation(store: Store, config: Config): Promise<Pick<SessionParts, "log" | "arrival">> {
  const { launch, root, cwd } = config;
  const { sessionId: id, title } = launch;
  const saved = await chooseSaved(store, config);
  if (!saved) return { log: store.create({ root, cwd, id, title }), arrival: "startup" };

  const log = await openSaved(store, config, saved, launch.forkSession ? { id, before: launch.forkBefore } : undefined);
  if (launch.resumeAt) resumeAt(log, launch.resumeAt);
  if (title !== undefined) log.rename(title);
  if (!existsSync(log.info.cwd)) {
    if (log.info.root !== root) store.warn(`The session's folder, ${log.info.cwd}, is gone. It continues here.`);
    log.move({ root, cwd });
  }
  return { log, arrival: log.info.id === saved.id ? "resume" : "fork" };
}

function resumeAt(log: Log, id: string): void {
  if (log.entries(id).length === 0)
    throw new Failure(`The session has no message ${id}.`, {
      fix: "Give the uuid of a prompt, of a tool result, or of the last event of a reply.",
    });
  log.moveHead(id);
}

async function chooseSaved(store: Store, { launch, root }: Config): Promise<Resumable | undefined> {
  const { catalog } = store;
  if (launch.resume) return findResumable(catalog, launch.resume, root);
  if (launch.fromPr) {
    const linked = catalog.forPullRequest(pullRequestsIn(launch.fromPr)[0] ?? launch.fromPr.replace(/^[#!]/, ""));
    const found = linked.find((session) => session.root === root) ?? linked[0];
    if (found) return found;
    throw new Failure(`No session is linked to the pull request ${launch.fromPr}.`, {
      fix: "A session is linked when one of its commands prints the URL. `chanto -r` lists all sessions.",
    });
  }
  if (!launch.continueLatest) return undefined;
  for (const session of catalog.list({ root, limit: CONTINUE_CANDIDATES })) {
    if (catalog.isReadable(session)) return session;
    store.warn(`The session ${session.id} cannot be read, so it is skipped.`);
  }
  return undefined;
}
