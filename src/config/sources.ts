import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { claudeHome, codexHome } from "../platform/homes.ts";
import { mainCheckout, withTilde } from "../platform/paths.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Launch } from "../protocol/launch.ts";
import { Failure, toProblem } from "../protocol/problem.ts";
import type { Layer } from "./config.ts";
import { settingsFile } from "./files.ts";
import { fromClaude } from "./imports/claude.ts";
import { fromCodex } from "./imports/codex.ts";
import { onlyKeys, valueAt } from "./merge.ts";
import { parseJsonTable, readTable } from "./read.ts";

/** A layer that has not been read yet, and may not exist. */
export type Source = Omit<Layer, "values">;

const TRANSLATIONS = { chanto: (values: JsonObject): JsonObject => values, claude: fromClaude, codex: fromCodex };

/** The user's and the project's files, weakest first. Within a scope, Chanto's own beats the imports. */
export function discoveredSources(root: string, { restricted, settingSources }: Launch): Source[] {
  if (restricted) return [];
  const user: Source[] = [
    { scope: "user", agent: "codex", origin: join(codexHome(), "config.toml") },
    { scope: "user", agent: "codex", origin: join(codexHome(), "hooks.json") },
    { scope: "user", agent: "claude", origin: join(claudeHome(), "settings.json") },
    { scope: "user", agent: "chanto", origin: settingsFile("user", root) },
  ];
  const project: Source[] = [
    { scope: "project", agent: "codex", origin: join(root, ".codex", "config.toml") },
    { scope: "project", agent: "codex", origin: join(root, ".codex", "hooks.json") },
    { scope: "project", agent: "claude", origin: join(root, ".claude", "settings.json") },
    { scope: "project", agent: "chanto", origin: settingsFile("project", root) },
    { scope: "local", agent: "claude", origin: join(root, ".claude", "settings.local.json") },
    { scope: "local", agent: "chanto", origin: settingsFile("local", root) },
  ];
  const exists = ({ origin }: Source): boolean => existsSync(origin);
  // A worktree lacks the files that git ignores, and their deny rules must not be lost.
  const inEither = (source: Source): Source =>
    mainCheckout(root) === root || exists(source)
      ? source
      : { ...source, origin: join(mainCheckout(root), relative(root, source.origin)) };
  // Started in the home folder, the project's files are the user's.
  const isUsers = ({ origin }: Source): boolean =>
    user.filter(exists).some((own) => realpathSync(own.origin) === realpathSync(origin));
  return [...user, ...project.map(inEither).filter((source) => exists(source) && !isUsers(source))].filter(
    ({ scope }) => settingSources?.some((wanted) => wanted === scope) ?? true,
  );
}

export function managedSources(folder: string): Source[] {
  const dropIns = join(folder, "managed-settings.d");
  const names = existsSync(dropIns) ? readdirSync(dropIns).filter((name) => /^[^.].*\.json$/.test(name)) : [];
  const paths = [join(folder, "managed-settings.json"), ...names.sort().map((name) => join(dropIns, name))];
  return paths.map((origin) => ({ scope: "managed", agent: "claude", origin }));
}

/** The file's values in Chanto's keys, not yet checked. */
export function readLayer(source: Source): Layer | undefined {
  const table = readTable(source.origin);
  try {
    return table && { ...source, values: TRANSLATIONS[source.agent](table) };
  } catch (error) {
    throw new Failure(`Cannot read ${withTilde(source.origin)}: ${toProblem(error).message}`);
  }
}

/** `--settings`: JSON, or a file that must exist. */
export function settingsFlagLayer(given: string): Layer {
  const scope = "settings-flag";
  if (!given.trimStart().startsWith("{")) {
    const layer = readLayer({
      scope,
      agent: given.toLowerCase().endsWith(".toml") ? "chanto" : "claude",
      origin: given,
    });
    if (!layer) throw new Failure(`--settings: there is no file ${withTilde(given)}.`);
    return layer;
  }
  try {
    return { scope, agent: "claude", origin: "--settings", values: fromClaude(parseJsonTable(given)) };
  } catch (error) {
    throw new Failure(`Cannot read --settings: ${toProblem(error).message}`);
  }
}

/** Claude Code's keys that can only take something away, unless they are false. */
const RESTRICTIONS = [
  "permissions.deny",
  "permissions.ask",
  "permissions.disableBypassPermissionsMode",
  "allowManagedPermissionRulesOnly",
  "allowManagedHooksOnly",
  "deniedMcpServers",
  "sandbox.enabled",
  "sandbox.filesystem.denyRead",
  "sandbox.network.deniedDomains",
];

/** `--managed-settings`. Whoever starts Chanto can pass it, so it must not loosen what an administrator has set. */
export function restrictionsLayer(given: JsonObject): Layer {
  const paths = RESTRICTIONS.map((key) => key.split(".")).filter((path) => valueAt(given, path));
  const kept = onlyKeys(given, paths);
  return { scope: "managed", agent: "claude", origin: "--managed-settings", values: fromClaude(kept) };
}
