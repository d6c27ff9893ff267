import { mkdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Config } from "../../config/config.ts";
import { readTable } from "../../config/read.ts";
import { replaceFile } from "../../config/write.ts";
import { targetStatOf } from "../../platform/disk.ts";
import { MAX_SETTINGS_BYTES, wholeBody } from "../../platform/input.ts";
import { resolvePath, withTilde } from "../../platform/paths.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { fetchSource, isShorthand, staging, withoutPassword } from "./fetch.ts";
import { type Installed, installedFile, installers } from "./installed.ts";
import { checkedName, pluginsHome } from "./plugin.ts";

export interface Marketplace {
  name: string;
  source: JsonObject;
  /** The folder that holds its catalog. */
  folder: string;
  by: Installed["by"];
}

const CATALOG = join(".claude-plugin", "marketplace.json");
const DOWNLOAD_TIMEOUT_MS = 30_000;

function knownFile(by: Installed["by"]): string {
  return join(dirname(installedFile(by)), "known_marketplaces.json");
}

function record(name: string, value: JsonObject | undefined): void {
  const file = knownFile("chanto");
  replaceFile(file, `${JSON.stringify({ ...readTable(file), [name]: value }, null, 2)}\n`);
}

function copyFolder(name: string): string {
  return join(pluginsHome(), "marketplaces", checkedName(name));
}

/** Chanto's own, then Claude Code's. */
export function marketplaces(config: Config): Marketplace[] {
  const all = installers(config).flatMap((by) =>
    Object.entries(readTable(knownFile(by)) ?? {}).flatMap(([name, known]) =>
      isObject(known) && isObject(known.source) && typeof known.installLocation === "string"
        ? [{ name, source: known.source, folder: known.installLocation, by }]
        : [],
    ),
  );
  return all.filter((one) => one === all.find(({ name }) => name === one.name));
}

/** The sources of those that the settings name, and that nobody has fetched yet. */
export function unfetchedMarketplaces(config: Config): Map<string, JsonObject> {
  const known = marketplaces(config).map(({ name }) => name);
  const wanted = Object.entries(config.settings.marketplaces).filter(([name]) => !known.includes(name));
  return new Map(
    wanted.map(([name, { source }]) => {
      if (source.source !== "directory" && source.source !== "file") return [name, source];
      const path = resolvePath(config.root, String(source.path));
      return [name, { source: "directory", path: path.endsWith(CATALOG) ? dirname(dirname(path)) : path }];
    }),
  );
}

export function describeSource({ repo, url, path, ref }: JsonObject): string {
  return withTilde(withoutPassword(String(repo ?? url ?? path))) + (ref ? `#${ref}` : "");
}

export function readCatalog(folder: string): { name: string; plugins: JsonObject[]; pluginRoot: string } {
  const catalog = readTable(join(folder, CATALOG));
  if (!catalog) throw new Failure(`That is not a marketplace: it has no ${CATALOG}.`);
  const { name, plugins, metadata } = catalog;
  if (!Array.isArray(plugins)) throw new Failure(`${CATALOG} has no list of plugins.`);
  const pluginRoot = isObject(metadata) && typeof metadata.pluginRoot === "string" ? metadata.pluginRoot : ".";
  return { name: checkedName(name), plugins: plugins.filter(isObject), pluginRoot };
}

/** A path, `owner/repo` or a URL. The last two may end in `#ref`. */
export function parseSource(text: string, cwd: string): JsonObject {
  const path = resolvePath(cwd, text);
  const stats = targetStatOf(path);
  if (stats?.isDirectory() && !path.endsWith(".git")) return { source: "directory", path: realpathSync(path) };
  if (stats?.isFile() && path.endsWith(CATALOG)) return parseSource(dirname(dirname(path)), cwd);
  if (stats?.isDirectory()) return { source: "git", url: path };
  const [address = "", ref] = text.split("#");
  if (isShorthand(address)) return { source: "github", repo: address, ref };
  if (/^https?:\/\/.*\.json$/i.test(address)) return { source: "url", url: address };
  if (/^(\w+:\/\/|[\w.-]+@[\w.-]+:)/.test(address)) return { source: "git", url: address, ref };
  throw new Failure(`${text} is not a marketplace's folder, an owner/repo or a URL.`);
}

/** Adds a marketplace, or fetches it again. A failure leaves the copy that was there. */
export async function fetchMarketplace(source: JsonObject, signal: AbortSignal): Promise<Marketplace> {
  using stage = staging();
  const local = source.source === "directory";
  const fresh = local ? String(source.path) : await download(source, join(stage.path, "new"), signal);
  const { name } = readCatalog(fresh);
  const known = readTable(knownFile("chanto"))?.[name];
  if (isObject(known) && isObject(known.source) && describeSource(known.source) !== describeSource(source))
    throw new Failure(`A marketplace named ${name} already comes from ${describeSource(known.source)}.`, {
      fix: `Remove it first: chanto plugin marketplace remove ${name}`,
    });
  const folder = local ? fresh : copyFolder(name);
  if (!local) moveInto(fresh, folder, stage.path);
  record(name, { source, installLocation: folder, lastUpdated: new Date().toISOString() });
  return { name, source, folder, by: "chanto" };
}

async function download(source: JsonObject, into: string, signal: AbortSignal): Promise<string> {
  mkdirSync(into);
  if (source.source !== "url") return fetchSource(source, realpathSync(into), signal);
  const limited = AbortSignal.any([signal, AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS)]);
  const response = await fetch(String(source.url), { signal: limited });
  if (!response.ok) throw new Failure(`${describeSource(source)} answered ${response.status}.`);
  await Bun.write(join(into, CATALOG), await wholeBody(response, MAX_SETTINGS_BYTES, describeSource(source)));
  return into;
}

/** Whatever was at `to` goes to `aside`. */
export function moveInto(from: string, to: string, aside: string): void {
  mkdirSync(dirname(to), { recursive: true });
  if (targetStatOf(to)) renameSync(to, join(aside, `old-${basename(to)}`));
  renameSync(from, to);
}

/** Deletes only the copy that Chanto fetched, never a folder of the user's. */
export function removeMarketplace({ name }: Marketplace): void {
  record(name, undefined);
  rmSync(copyFolder(name), { recursive: true, force: true });
}
