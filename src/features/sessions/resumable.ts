import type { Config } from "../../config/config.ts";
import { type Catalog, onlyMatch, type SavedSession } from "../../store/catalog.ts";
import type { Log } from "../../store/log.ts";
import type { Store } from "../../store/store.ts";
import type { ClaudeSession } from "../import/claude/saved.ts";

export type Resumable = SavedSession | ClaudeSession;

/** Chanto's own sessions that `wanted` names, or else Claude Code's. */
export async function matchingResumable(catalog: Catalog, wanted: string, root: string): Promise<Resumable[]> {
  const own = catalog.matching(wanted, root);
  return own.length > 0 ? own : (await import("../import/claude/saved.ts")).matchingClaude(catalog, wanted, root);
}

export async function findResumable(catalog: Catalog, wanted: string, root: string): Promise<Resumable> {
  return onlyMatch(await matchingResumable(catalog, wanted, root), wanted);
}

/** Opens it for writing, or with `fork` a copy of it. */
export async function openSaved(
  store: Store,
  config: Config,
  saved: Resumable,
  fork?: { id?: string; before?: string },
): Promise<Log> {
  if (!("file" in saved)) return fork ? store.fork(store.view(saved), fork) : store.resume(saved);
  const { importClaude } = await import("../import/incoming.ts");
  return importClaude(store, config, saved, fork && (fork.id ?? crypto.randomUUID()));
}
