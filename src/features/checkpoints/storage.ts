import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import { chantoHome } from "../../platform/paths.ts";
import { Contents } from "../../workspace/checkpoints/contents.ts";
import { Copies } from "../../workspace/checkpoints/copies.ts";
import { History } from "../../workspace/checkpoints/history.ts";

export const savedHistory = (): string => join(chantoHome(), "history");

/** A session that is not saved keeps its checkpoints only while it runs. */
export function historyOf({ config }: Runtime): History & AsyncDisposable {
  const { ephemeral } = config.launch;
  const history = new History(ephemeral ? mkdtempSync(join(tmpdir(), "chanto-history-")) : savedHistory());
  return Object.assign(history, {
    async [Symbol.asyncDispose](): Promise<void> {
      await history.settled();
      if (ephemeral) rmSync(history.folder, { recursive: true, force: true });
    },
  });
}

export function copiesOf(agent: Agent): Copies {
  return new Copies(agent.runtime.use(historyOf).folder, agent.log.info.id);
}

/** Reads from the session's copies, and from the snapshots of these projects. */
export function contentsFor(agent: Agent, roots: string[]): Contents {
  const history = agent.runtime.use(historyOf);
  const stores = [...new Set(roots)].filter((root) => existsSync(root)).map((root) => history.project(root).git);
  return new Contents(agent.use(copiesOf), stores, agent.settings.history.max_file_bytes);
}
