import { realpathSync, statSync } from "node:fs";
import type { Config } from "../config/config.ts";
import { type ExtensionKind, extensionFiles, extensionFolders, skillFile } from "../config/extension-folders.ts";
import { MAX_EXTENSION_BYTES, trustsFilesOf } from "../config/trust.ts";
import { readText } from "../platform/input.ts";
import { isInside } from "../platform/paths.ts";
import { Failure } from "../protocol/problem.ts";
import { type Document, parseDocument } from "./frontmatter.ts";
import { enabledPlugins } from "./plugins/enabled.ts";
import type { Plugin } from "./plugins/plugin.ts";

/** A file that defines an extension. */
export interface Origin {
  path: string;
  /** The folder that it was found under. */
  folder: string;
  scope: "user" | "project" | "plugin";
  /** When false, it may supply prompt text and nothing else. */
  trusted: boolean;
  plugin?: Plugin;
}

/** Every file of one kind, strongest first. */
export function originsOf(kind: ExtensionKind, config: Config): Origin[] {
  // A subagent's checkout holds whatever a command has committed, which the user never trusted.
  if (config.project) return originsOf(kind, config.project);
  const found = extensionFolders(kind, config).flatMap(({ path: folder, scope, agent }) => {
    const trusted = scope === "user" || trustsFilesOf(agent, config);
    return extensionFiles(kind, folder).map((path): Origin => ({ path, folder, scope, trusted }));
  });
  return [
    ...found.filter(({ path, trusted }) => trusted || !leaves(config.root, path)),
    ...enabledPlugins(config).flatMap((plugin) => pluginOrigins(kind, plugin)),
  ];
}

export function pluginOrigins(kind: ExtensionKind, plugin: Plugin): Origin[] {
  return plugin.paths[kind].flatMap((folder) => {
    const single = kind === "skills" && skillFile(folder);
    const paths = single ? [single] : extensionFiles(kind, folder);
    return paths.map((path): Origin => ({ path, folder, scope: "plugin", trusted: true, plugin }));
  });
}

function leaves(root: string, path: string): boolean {
  try {
    return !isInside(root, realpathSync.native(path));
  } catch {
    // Reading it fails too, and names it.
    return false;
  }
}

export function readDocument(path: string): Document {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Failure("it is not a regular file");
  if (stats.size > MAX_EXTENSION_BYTES)
    throw new Failure(`it is over ${MAX_EXTENSION_BYTES / 1024} KB; split or shorten it`);
  const document = parseDocument(readText(path, MAX_EXTENSION_BYTES));
  // Read as text, it would lose the limits that it sets.
  if (/^---[ \t]*\n\s*[\w-]+:/.test(document.body) && Object.keys(document.fields).length === 0)
    throw new Failure('its frontmatter needs lines of "key: value" and a closing ---');
  return document;
}

/** A plugin's things are known as `plugin:name`. */
export function qualified(name: string, { plugin }: Pick<Origin, "plugin">): string {
  return plugin && !name.startsWith(`${plugin.name}:`) ? `${plugin.name}:${name}` : name;
}

/** Where something came from, for a table. */
export function sourceLabel({ scope, plugin }: { scope: string; plugin?: Plugin }): string {
  return plugin ? `plugin ${plugin.name}` : scope;
}
