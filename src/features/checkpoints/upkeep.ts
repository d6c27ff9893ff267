import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { DAY_MS } from "../../platform/clock.ts";
import { namesIn } from "../../platform/disk.ts";
import type { Session } from "../../session/session.ts";
import { dropSessions, maintainDaily } from "../../workspace/checkpoints/maintenance.ts";
import { readJournal } from "./journal.ts";
import { RESTORING, unfinishedFolder } from "./keys.ts";
import { copiesOf, historyOf, savedHistory } from "./storage.ts";

/** Maintenance that needs longer goes on at the next exit. */
const MAINTENANCE_MS = 1000;

/** Gives a fork its own hold on the checkpoints in its log, so that they outlive its parent. */
export async function inheritCheckpoints(agent: Agent): Promise<void> {
  const { id, parentId } = agent.log.info;
  if (parentId) agent.use(copiesOf).inherit(parentId);
  const used = readJournal(agent).flatMap(({ checkpoint, steps }) => [
    ...(checkpoint ? [checkpoint] : []),
    ...steps.flatMap(({ root, command }) =>
      [command?.before, command?.after].flatMap((snapshot) => (snapshot ? [{ root, snapshot }] : [])),
    ),
  ]);
  for (const [root, snapshots] of Map.groupBy(used, (one) => one.root)) {
    const { git, snapshots: store } = agent.runtime.use(historyOf).project(root);
    // Some may have expired.
    const stored = await git.objects(snapshots.map(({ snapshot }) => snapshot)).catch(() => new Map());
    await store.keep(id, [...stored.keys()]);
  }
}

/** Tells of each other session that was killed while it restored this project's files. */
export function warnOfUnfinished({ agent, store, runtime }: Session): void {
  for (const id of namesIn(unfinishedFolder())) {
    const saved = store.catalog.get(id);
    const isOwn = id === agent.log.info.id;
    if (!saved || (isOwn && !agent.state(RESTORING))) rmSync(join(unfinishedFolder(), id), { force: true });
    else if (!isOwn && saved.root === runtime.config.root) {
      runtime.notify("warning", {
        message: "A rewind in this project was cut short, so some files are restored and others are not.",
        fix: `Finish or reverse it with: chanto -r ${id}`,
      });
    }
  }
}

export async function maintain({ store, runtime }: Session): Promise<void> {
  if (store.ephemeral) return;
  const oldest = Date.now() - runtime.config.settings.history.retention_days * DAY_MS;
  const isRecent = (id: string): boolean => (store.catalog.get(id)?.updated ?? 0) >= oldest;
  await maintainDaily(savedHistory(), isRecent, AbortSignal.timeout(MAINTENANCE_MS)).catch(() => {});
}

/** Drops a deleted session's checkpoints, apart from those that another session shares. */
export async function forgetCheckpoints(sessionId: string, signal: AbortSignal): Promise<void> {
  await dropSessions(savedHistory(), (id) => id !== sessionId, signal);
}
