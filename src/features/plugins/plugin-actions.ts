import type { Config } from "../../config/config.ts";
import { valueAt } from "../../config/merge.ts";
import { saveSetting } from "../../config/write.ts";
import { enabledPlugins, pluginCatalog } from "../../extensions/plugins/enabled.ts";
import { staging } from "../../extensions/plugins/fetch.ts";
import { executables, keepPlugin, removePlugin, stagePlugin } from "../../extensions/plugins/install.ts";
import { type Installed, installedBy, installers } from "../../extensions/plugins/installed.ts";
import {
  describeSource,
  fetchMarketplace,
  marketplaces,
  readCatalog,
  unfetchedMarketplaces,
} from "../../extensions/plugins/marketplaces.ts";
import { readPlugin } from "../../extensions/plugins/plugin.ts";
import { withTilde } from "../../platform/paths.ts";
import { nearestName } from "../../platform/suggest.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";

export const YES = ["--yes", "-y"];
const DESCRIPTION_COLUMNS = 80;

function installed(config: Config): Installed[] {
  const all = installers(config).flatMap((by) => installedBy(by, config.root));
  return all.filter((one) => one === all.find(({ id }) => id === one.id));
}

/** The marketplace may be left out where only one has a plugin of that name. */
function pick<Item extends { id: string }>(items: Item[], wanted: string, where: string, fix: string): Item {
  const [match, ...others] = items.filter(({ id }) => id === wanted || id.startsWith(`${wanted}@`));
  if (match && others.length === 0) return match;
  if (match) throw new Failure(`Say which: ${[match, ...others].map(({ id }) => id).join(" or ")}.`);
  const near = nearestName(
    wanted,
    items.flatMap(({ id }) => [id, id.split("@")[0] ?? ""]),
  );
  throw new Failure(`There is no plugin ${wanted} ${where}.`, { fix: near ? `Did you mean ${near}?` : fix });
}

function pickInstalled({ agent }: CommandContext, wanted: string): Installed {
  return pick(installed(agent.runtime.config), wanted, "installed", "chanto plugin list names those that are.");
}

export function list({ agent, show }: CommandContext): void {
  const { config } = agent.runtime;
  const inline = enabledPlugins(config).filter(({ id }) => id.endsWith("@inline"));
  const rows = [
    ...inline.map(({ id, version = "", description }) => [id, version, "enabled (--plugin-dir)", description]),
    ...installed(config).map(({ id, path, by, entry }) => {
      const state = config.settings.enabled_plugins[id] ? "enabled" : "disabled";
      try {
        const { version = "", description } = readPlugin(path, id, entry);
        return [id, version, by === "claude" ? `${state} (Claude Code's)` : state, description];
      } catch (error) {
        return [id, "", "broken", toProblem(error).message];
      }
    }),
  ].map((row) => row.map((cell) => oneLine(cell, DESCRIPTION_COLUMNS)));
  // Those of installed plugins are in their rows.
  for (const problem of pluginCatalog(config).problems.filter((one) => !one.startsWith("Skipped plugin ")))
    show(problem);
  if (rows.length === 0) show("No plugins are installed. chanto plugin marketplace list shows what is on offer.");
  else show({ kind: "table", columns: ["Plugin", "Version", "State", "Description"], rows });
}

export async function install(context: CommandContext, wanted: string): Promise<void> {
  const { agent, turn, words, ask, show } = context;
  const marketName = wanted.split("@")[1];
  const source = marketName && unfetchedMarketplaces(agent.runtime.config).get(marketName);
  if (source) {
    show(`Adding ${marketName} from ${describeSource(source)}, as the settings say.`);
    await fetchMarketplace(source, turn.signal);
  }
  const offers = marketplaces(agent.runtime.config)
    .filter(({ name }) => !marketName || name === marketName)
    .flatMap((market) =>
      readCatalog(market.folder).plugins.map((entry) => ({ id: `${entry.name}@${market.name}`, market, entry })),
    );
  const fix = "chanto plugin marketplace list shows them, and chanto plugin marketplace add adds one.";
  const { id, market, entry } = pick(offers, wanted, "in your marketplaces", fix);

  using stage = staging();
  const plugin = await stagePlugin(market, entry, stage.path, turn.signal).catch((error: unknown) => {
    throw new Failure(`${id} was not installed: ${toProblem(error).message}`);
  });
  const runs = executables(plugin).join("\n");
  if (runs && !words.some((word) => YES.includes(word))) {
    if (!agent.runtime.attends("confirm"))
      throw new Failure(`${id} was not installed, as it can run programs:\n${runs}`, {
        fix: "Add --yes to accept that.",
      });
    const title = `Install ${id}? It can run programs as you.`;
    const agreed = await ask({ kind: "confirm", title, view: { kind: "text", text: runs }, unattended: false });
    if (!agreed) throw new Failure(`${id} was not installed.`);
  } else if (runs) show(runs);
  keepPlugin(plugin, entry, stage.path);
  save(context, id, true);
  show(`Installed ${id}${plugin.version ? ` ${plugin.version}` : ""}.`);
}

export function uninstall(context: CommandContext, wanted: string): void {
  const { id, by } = pickInstalled(context, wanted);
  if (by === "claude")
    throw new Failure(`${id} was installed by Claude Code, and Chanto never changes its files.`, {
      fix: `To turn it off here: chanto plugin disable ${id}`,
    });
  saveSetting("user", ["enabled_plugins", id], undefined);
  removePlugin(id);
  context.show(`Uninstalled ${id}. Any data that it saved is kept.`);
}

export function setEnabled(context: CommandContext, wanted: string, enabled: boolean): void {
  const { id } = pickInstalled(context, wanted);
  save(context, id, enabled);
  context.show(`${enabled ? "Enabled" : "Disabled"} ${id}.`);
}

function save({ agent: { runtime } }: CommandContext, id: string, enabled: boolean): void {
  const key = ["enabled_plugins", id];
  saveSetting("user", key, enabled);
  const last = runtime.config.layers.findLast(({ values }) => valueAt(values, key) !== undefined);
  if (last && last.scope !== "user" && valueAt(last.values, key) !== enabled)
    runtime.notify("warning", `Here ${id} stays ${enabled ? "off" : "on"}, as ${withTilde(last.origin)} says so.`);
}
