import { join } from "node:path";
import type { Config, Layer } from "../../config/config.ts";
import { claudeStateFile, MAX_STATE_BYTES } from "../../config/imports/claude.ts";
import { valueAt } from "../../config/merge.ts";
import { readTable } from "../../config/read.ts";
import { trustsFilesOf } from "../../config/trust.ts";
import { targetStatOf } from "../../platform/disk.ts";
import { managedFolder } from "../../platform/homes.ts";
import { readLimited, reasonOf } from "../../platform/input.ts";
import { chantoHome, withTilde } from "../../platform/paths.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { toProblem } from "../../protocol/problem.ts";
import { enabledPlugins } from "../plugins/enabled.ts";
import type { Plugin } from "../plugins/plugin.ts";

/** A server as its source gives it: not yet checked or expanded. */
export interface Declared {
  name: string;
  scope: Layer["scope"] | "plugin" | "agent";
  /** A file's path, or a flag. */
  origin: string;
  entry: unknown;
  /** It stands in one of Chanto's TOML files, where a key that is not known is a mistake. */
  strict?: boolean;
  plugin?: Plugin;
  disabled?: boolean;
}

export interface Declarations {
  servers: Declared[];
  /** Files that could not be read. */
  problems: string[];
}

/** Weakest first. */
const SCOPES = ["plugin", "user", "project", "local", "settings-flag", "profile", "flags"];

const MANAGED_FILE = "managed-mcp.json";

export function hasManagedServers(managed = managedFolder()): boolean {
  return targetStatOf(join(managed, MANAGED_FILE)) !== undefined;
}

/** It has the shape of `~/.claude.json`: `mcpServers`, and the same for each of `projects`. */
export function ownServersFile(): string {
  return join(chantoHome(), "mcp.json");
}

/** The table of servers, with or without its `mcpServers` wrapper. */
export function serversIn(table: JsonObject | undefined): unknown {
  return table?.mcpServers ?? table;
}

export function declare(table: unknown, source: Omit<Declared, "name" | "entry">): Declared[] {
  return Object.entries(isObject(table) ? table : {}).map(([name, entry]) => ({ name, entry, ...source }));
}

/** Every source's servers. A stronger source replaces a server of the same name as a whole. */
export function declaredServers(config: Config, managed = managedFolder()): Declarations {
  const { launch, root, settings } = config;
  const problems: string[] = [];
  const read = (origin: string, reader = readTable): JsonObject | undefined => {
    try {
      return reader(origin);
    } catch (error) {
      problems.push(`${toProblem(error).message}. Its MCP servers were skipped.`);
      return undefined;
    }
  };

  // An administrator's list is the whole list, even when it is broken.
  const policy = join(managed, MANAGED_FILE);
  if (hasManagedServers(managed))
    return { servers: declare(serversIn(read(policy)), { scope: "managed", origin: policy }), problems };

  const discovers = !(launch.strictMcpConfig || launch.bare || launch.safeMode || launch.restricted);
  const imports = discovers && settings.compat.claude;
  const [claudeFile, ownFile, projectFile] = [claudeStateFile(), ownServersFile(), join(root, ".mcp.json")];
  const shared =
    imports && targetStatOf(projectFile) && trustsFilesOf("claude", config) ? read(projectFile) : undefined;
  const claude = imports ? read(claudeFile, (path) => readClaudeState(path, shared !== undefined)) : undefined;
  const own = discovers ? read(ownFile) : undefined;
  const here = (file: unknown, key: string): unknown => valueAt(file, ["projects", root, key]);
  const lists = (file: unknown, key: string, name: string): boolean => [here(file, key)].flat().includes(name);

  const fromLayers = (agent: "chanto" | "codex"): Declared[] =>
    config.layers
      .filter((layer) => layer.agent === agent && (discovers || layer.scope === "settings-flag"))
      .flatMap(({ values, scope, origin }) =>
        declare(values.mcp_servers, { scope, origin, strict: agent === "chanto" }),
      );
  const fromHome = (file: JsonObject | undefined, origin: string): Declared[] => [
    ...declare(file?.mcpServers, { scope: "user", origin }),
    ...declare(here(file, "mcpServers"), { scope: "local", origin }),
  ];
  const isLeftOff = (name: string): boolean =>
    settings.mcp.disabled.includes(name) ||
    lists(claude, "disabledMcpjsonServers", name) ||
    !(settings.mcp.enable_all || settings.mcp.enabled.includes(name) || lists(claude, "enabledMcpjsonServers", name));
  const sourceWanted = ({ scope }: Declared): boolean =>
    !["user", "project", "local"].includes(scope) || (launch.settingSources?.some((one) => one === scope) ?? true);

  const found = launch.strictMcpConfig
    ? []
    : [
        ...enabledPlugins(config).flatMap(pluginServers),
        ...fromLayers("codex"),
        ...fromHome(claude, claudeFile),
        ...declare(serversIn(shared), { scope: "project", origin: projectFile }).map((server) => ({
          ...server,
          disabled: isLeftOff(server.name),
        })),
        ...fromHome(own, ownFile),
        ...fromLayers("chanto"),
      ]
        .filter(sourceWanted)
        .sort((a, b) => SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope))
        .map(({ disabled, ...server }) => {
          const { name, entry } = server;
          const off =
            disabled || saysOff(entry) || [claude, own].some((file) => lists(file, "disabledMcpServers", name));
          return { ...server, disabled: off && !lists(own, "enabledMcpServers", name) };
        });
  const all = [
    ...found,
    ...declare(launch.clientMcpServers, { scope: "flags", origin: "the program that started Chanto" }),
    ...declare(launch.mcpServers, { scope: "flags", origin: "--mcp-config" }),
  ];
  return { servers: [...new Map(all.map((server) => [server.name, server])).values()], problems };
}

function saysOff(entry: unknown): boolean {
  return isObject(entry) && (entry.enabled === false || entry.disabled === true);
}

function pluginServers(plugin: Plugin): Declared[] {
  return declare(plugin.mcpServers, { scope: "plugin", origin: plugin.root, plugin }).map((server) => ({
    ...server,
    name: `plugin:${plugin.name}:${server.name}`,
  }));
}

/** The file can run to megabytes, so it is parsed only if it names a server or has a say in the project's. */
function readClaudeState(path: string, needed: boolean): JsonObject | undefined {
  if (!targetStatOf(path)?.isFile()) return undefined;
  try {
    const bytes = readLimited(path, MAX_STATE_BYTES);
    if (!needed && !/"mcpServers"\s*:\s*\{\s*"|"disabledMcpServers"\s*:\s*\[\s*"/.test(bytes.toString("latin1")))
      return undefined;
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new Error(`Cannot read ${withTilde(path)}: ${reasonOf(error)}`);
  }
}
