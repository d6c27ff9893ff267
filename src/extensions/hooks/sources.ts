import type { Config, Layer } from "../../config/config.ts";
import { codexRunsHooks } from "../../config/imports/codex.ts";
import { withTilde } from "../../platform/paths.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { perConfig } from "../per-config.ts";
import { enabledPlugins } from "../plugins/enabled.ts";
import type { Plugin } from "../plugins/plugin.ts";

/** Hooks as they were written, not yet checked. */
export interface HookSource {
  /** By event. */
  table: JsonObject;
  /** As the user would name it: a file, a plugin, a skill. */
  origin: string;
  layer?: Layer;
  plugin?: Plugin;
  /** From the program that drives the session, which alone may define callbacks. */
  client?: boolean;
}

/** Whether hooks from anyone but an administrator are switched off. */
export function hooksAreOff({ settings, launch }: Config): boolean {
  return settings.disable_all_hooks || settings.managed_hooks_only || Boolean(launch.safeMode);
}

/** Weakest first. An untrusted project's hooks never reach its layers. */
export const configuredHooks = perConfig((config): HookSource[] => {
  const { layers, launch } = config;
  const off = hooksAreOff(config);
  const managedOff = layers.some(({ scope, values }) => scope === "managed" && values.disable_all_hooks);
  const counts = ({ scope, agent }: Layer): boolean => {
    if (scope === "managed") return !managedOff;
    return !off && (!launch.bare || scope === "settings-flag") && (agent !== "codex" || codexRunsHooks());
  };
  const sources: HookSource[] = [
    ...(off ? [] : enabledPlugins(config)).map((plugin) => ({ table: plugin.hooks, origin: plugin.id, plugin })),
    ...layers.flatMap((layer) => {
      const table = layer.values.hooks;
      return isObject(table) && counts(layer) ? [{ table, origin: withTilde(layer.origin), layer }] : [];
    }),
    { table: launch.clientHooks ?? {}, origin: "the SDK client", client: true },
  ];
  return sources.filter(({ table }) => Object.keys(table).length > 0);
});
