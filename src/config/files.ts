import { join } from "node:path";
import { chantoHome } from "../platform/paths.ts";

/** The scopes that have a file of Chanto's own. */
export type OwnScope = "user" | "project" | "local";

export function settingsFile(scope: OwnScope, root: string): string {
  if (scope === "user") return join(chantoHome(), "config.toml");
  return join(root, ".chanto", scope === "local" ? "config.local.toml" : "config.toml");
}
