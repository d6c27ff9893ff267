import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { replaceFile } from "../../config/write.ts";
import { statOf } from "../../platform/disk.ts";
import { isInside } from "../../platform/paths.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { Catalog } from "../catalog.ts";
import { pluginOrigins } from "../origins.ts";
import { readSkill, type Skill } from "../skills/skill.ts";
import { segmentsOf } from "../skills/template.ts";
import { copyPlugin, fetchSource } from "./fetch.ts";
import { installedBy, installedFile, installedRecords } from "./installed.ts";
import { type Marketplace, moveInto, readCatalog } from "./marketplaces.ts";
import { checkedName, type Plugin, pluginsHome, readPlugin, within } from "./plugin.ts";

/** Copies a plugin into `stage`, so that what the user is shown is what gets installed. */
export async function stagePlugin(
  market: Marketplace,
  entry: JsonObject,
  stage: string,
  signal: AbortSignal,
): Promise<Plugin> {
  const { source } = entry;
  const id = `${checkedName(entry.name)}@${checkedName(market.name)}`;
  const download = join(realpathSync(stage), "download");
  mkdirSync(download);
  const base = typeof source === "string" && !source.startsWith("./") ? readCatalog(market.folder).pluginRoot : ".";
  const from = isObject(source)
    ? await fetchSource(source, download, signal)
    : within(realpathSync(market.folder), typeof source === "string" ? join(base, source) : source);
  copyPlugin(from, join(stage, "plugin"));
  return readPlugin(join(stage, "plugin"), id, entry);
}

/** A line for each thing in a plugin that runs, or that lets something run unasked. */
export function executables(plugin: Plugin): string[] {
  const skills = new Catalog<Skill>();
  for (const kind of ["skills", "commands"] as const)
    for (const origin of pluginOrigins(kind, plugin)) skills.add(origin.path, () => readSkill(kind, origin));
  const programs = [...new Bun.Glob("**").scanSync({ cwd: plugin.root, dot: true, absolute: true })].filter(
    (path) => (statOf(path)?.mode ?? 0) & 0o111,
  );
  const tables = (what: string, table: JsonObject): string[] =>
    Object.entries(table).map(([name, value]) => `${what} ${name}: ${JSON.stringify(value)}`);
  return [
    ...tables("hook", plugin.hooks),
    ...tables("MCP server", plugin.mcpServers),
    ...skills.items.flatMap(({ name, body, allowedTools, hooks }) => [
      ...segmentsOf(body).flatMap(({ kind, text }) => (kind === "command" ? [`/${name} runs: ${text}`] : [])),
      ...(allowedTools.length > 0 ? [`/${name} allows: ${allowedTools.join(", ")}`] : []),
      ...tables(`/${name} hook`, hooks ?? {}),
    ]),
    ...programs.sort().map((path) => `program: ${relative(plugin.root, path)}`),
  ];
}

/** Moves a staged plugin into place. An earlier copy goes only once the record names the new one. */
export function keepPlugin(plugin: Plugin, entry: JsonObject, stage: string): void {
  const [name = "", market = ""] = plugin.id.split("@");
  const version = (plugin.version ?? "unknown").replace(/^\W|[^\w.+-]/g, "_");
  const installPath = join(pluginsHome(), "cache", market, name, version);
  moveInto(plugin.root, installPath, stage);
  replaceRecord(plugin.id, { scope: "user", installPath, version, installedAt: new Date().toISOString(), entry });
}

/** Its data folder stays. */
export function removePlugin(id: string): void {
  replaceRecord(id, undefined);
}

function replaceRecord(id: string, record: JsonObject | undefined): void {
  const old = installedBy("chanto", "").find((one) => one.id === id)?.path;
  const plugins = { ...installedRecords("chanto"), [id]: record && [record] };
  replaceFile(installedFile("chanto"), `${JSON.stringify({ version: 2, plugins }, null, 2)}\n`);
  if (old && old !== record?.installPath && isInside(join(pluginsHome(), "cache"), join(old)))
    rmSync(old, { recursive: true, force: true });
}
