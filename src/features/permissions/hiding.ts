import { dirname } from "node:path";
import type { Runtime } from "../../agent/runtime.ts";
import { contentConcern } from "../../permissions/files.ts";
import { realPath } from "../../permissions/paths.ts";
import type { Grounds } from "../../permissions/situation.ts";
import { grants } from "./grants.ts";

/** A search asks about thousands of files in one go, so what they share is kept until it yields. */
let burst: { runtime: Runtime; grounds: Grounds; folders: Map<string, string> } | undefined;

/** Links on the way to the file are followed. Whoever opens a file that is itself a link asks about its target too. */
export function isHidden(path: string, runtime: Runtime): boolean {
  if (burst?.runtime !== runtime) {
    burst = { runtime, grounds: grants(runtime).grounds(), folders: new Map() };
    queueMicrotask(() => {
      burst = undefined;
    });
  }
  const { grounds, folders } = burst;
  const folder = dirname(path);
  const realFolder = folders.getOrInsertComputed(folder, () => realPath(folder, grounds.root));
  const real = realFolder === folder ? path : realFolder + path.slice(folder.length);
  const concern = contentConcern({ given: path, real }, grounds);
  return concern !== undefined && (concern.level === "denied" || grounds.mode !== "bypassPermissions");
}
