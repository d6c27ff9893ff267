import { join } from "node:path";
import type { Config } from "../../config/config.ts";
import { namesIn } from "../../platform/disk.ts";
import { Failure } from "../../protocol/problem.ts";
import { Catalog } from "../catalog.ts";
import { perConfig } from "../per-config.ts";
import { type Installed, installedBy, installedFile, installers } from "./installed.ts";
import { isPlugin, type Plugin, readPlugin } from "./plugin.ts";

/** An untrusted project's `enabled_plugins` never reaches the settings, so all of these may run. */
export const pluginCatalog = perConfig((config): Catalog<Plugin> => {
  const { launch, settings, root } = config;
  const catalog = new Catalog<Plugin>();
  for (const folder of (launch.pluginDirs ?? []).flatMap(pluginsIn)) catalog.add(folder, () => readPlugin(folder));

  const wanted = Object.keys(settings.enabled_plugins).filter((id) => settings.enabled_plugins[id]);
  if (launch.bare || launch.safeMode || wanted.length === 0) return catalog;
  const installed: Installed[] = [];
  for (const by of installers(config))
    catalog.add(installedFile(by), () => void installed.push(...installedBy(by, root)));
  for (const id of wanted)
    catalog.add(`plugin ${id}`, () => {
      const copy = installed.find((one) => one.id === id);
      if (!copy) throw new Failure(`it is not installed (chanto plugin install ${id})`);
      return readPlugin(copy.path, id, copy.entry);
    });
  return catalog;
});

/** The plugins in force. Cheap to call: they are read once for each config. */
export function enabledPlugins(config: Config): Plugin[] {
  return pluginCatalog(config).items;
}

/** `--plugin-dir` names a plugin, or a folder of them. */
function pluginsIn(folder: string): string[] {
  const inner = isPlugin(folder)
    ? []
    : namesIn(folder)
        .sort()
        .map((name) => join(folder, name))
        .filter(isPlugin);
  return inner.length > 0 ? inner : [folder];
}
