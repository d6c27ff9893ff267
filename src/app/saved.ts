import { projectRoot } from "../platform/paths.ts";
import type { SavedInfo, SavedSessions } from "../protocol/client.ts";
import type { Catalog, SavedSession } from "../store/catalog.ts";
import type { Digest } from "../store/log.ts";
import { Store } from "../store/store.ts";

function withCatalog<Value>(use: (catalog: Catalog) => Value): Value {
  const store = new Store(false);
  try {
    return use(store.catalog);
  } finally {
    store.close();
  }
}

function infoOf({ id, root, cwd, title, firstPrompt, updated, digest, archived }: SavedSession): SavedInfo {
  const { branch = null }: Digest = JSON.parse(digest ?? "{}");
  return { id, root, cwd, title: title ?? firstPrompt ?? "", updated, branch, archived: archived === 1 };
}

export const savedSessions: SavedSessions = {
  list: async (listing) => withCatalog((catalog) => catalog.list(listing).map(infoOf)),
  async get(id) {
    const saved = withCatalog((catalog) => catalog.get(id));
    return saved && infoOf(saved);
  },
  async idOf(wanted, cwd) {
    const [match, other] = withCatalog((catalog) => catalog.matching(wanted, projectRoot(cwd)));
    return other ? undefined : match?.id;
  },
  rename: async (id, title) => withCatalog((catalog) => catalog.setTitle(id, title)),
  async delete(id) {
    const found = withCatalog((catalog) => {
      const saved = catalog.get(id);
      if (saved) catalog.delete(saved);
      return saved;
    });
    if (found)
      await (await import("../features/checkpoints/upkeep.ts")).forgetCheckpoints(id, new AbortController().signal);
  },
};
