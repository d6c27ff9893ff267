import { join } from "node:path";
import type { Config } from "../../config/config.ts";
import { chantoHome, mainCheckout, projectKey } from "../../platform/paths.ts";

export const SCOPES = ["project", "user"] as const;
export const TYPES = ["user", "feedback", "project", "reference"] as const;
export type Scope = (typeof SCOPES)[number];

/** Both are in Chanto's home, so a repository cannot plant a memory. */
export function memoryFolder(scope: Scope, root: string): string {
  return scope === "user"
    ? join(chantoHome(), "memory")
    : join(chantoHome(), "projects", projectKey(mainCheckout(root)), "memory");
}

export function remembers({ launch }: Config): boolean {
  return !(launch.bare || launch.safeMode || launch.restricted);
}
