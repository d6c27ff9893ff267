import { join } from "node:path";
import type { Config } from "../../config/config.ts";
import { readTable } from "../../config/read.ts";
import { claudeHome } from "../../platform/homes.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { pluginsHome } from "./plugin.ts";

export interface Installed {
  id: string;
  path: string;
  by: "chanto" | "claude";
  /** Its row in the marketplace, as it was when installed. */
  entry?: JsonObject;
}

/** Chanto keeps its record in Claude Code's form. */
export function installedFile(by: Installed["by"]): string {
  return join(by === "chanto" ? pluginsHome() : join(claudeHome(), "plugins"), "installed_plugins.json");
}

export function installedRecords(by: Installed["by"]): JsonObject {
  const plugins = readTable(installedFile(by))?.plugins;
  return isObject(plugins) ? plugins : {};
}

export function installers({ settings }: Config): Installed["by"][] {
  return settings.compat.claude ? ["chanto", "claude"] : ["chanto"];
}

/** A copy that was installed for this project beats any other. */
export function installedBy(by: Installed["by"], root: string): Installed[] {
  return Object.entries(installedRecords(by)).flatMap(([id, records]) => {
    const copies = [records].flat().filter(isObject);
    const { installPath: path, entry } =
      copies.find(({ projectPath }) => projectPath === root) ??
      copies.find(({ projectPath }) => !projectPath) ??
      copies[0] ??
      {};
    return typeof path === "string" ? [{ id, path, by, entry: isObject(entry) ? entry : undefined }] : [];
  });
}
