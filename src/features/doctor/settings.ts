import type { Runtime } from "../../agent/runtime.ts";
import type { Config } from "../../config/config.ts";
import { masked } from "../../config/dump.ts";
import { valueAt } from "../../config/merge.ts";
import { layersBehind } from "../../config/origins.ts";
import { settingEntries } from "../../config/shape.ts";
import { tomlKey, tomlValue } from "../../config/toml-edit.ts";
import { withheldWarning } from "../../config/trust.ts";
import { EFFECTS } from "../../permissions/rules.ts";
import { relativeIfInside } from "../../platform/paths.ts";
import { plural } from "../../platform/text.ts";
import { isObject } from "../../protocol/json.ts";
import { toProblem } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { grants } from "../permissions/grants.ts";
import { error, type Finding, ok, warning } from "./finding.ts";

export interface SettingInForce {
  key: string;
  value: string;
  /** Weakest first; none for a default. */
  origins: string[];
}

const LONGEST_LIST = 4;

export function settingsInForce({ settings, layers, root }: Config): SettingInForce[] {
  return settingEntries().map(({ path }) => ({
    key: tomlKey(path),
    value: summary(masked(valueAt(settings, path), path)),
    origins: layersBehind(layers, path).map(({ scope, origin }) =>
      scope === "project" || scope === "local" ? relativeIfInside(root, origin) : origin,
    ),
  }));
}

/** Of a table only the names: a hook's or a server's command line can hold a key in any form. */
function summary(value: unknown): string {
  if (value === undefined) return "unset";
  if (isObject(value)) return `{${Object.keys(value).join(", ")}}`;
  if (Array.isArray(value) && (value.length > LONGEST_LIST || value.some(isObject)))
    return plural(value.length, "item");
  return tomlValue(value);
}

export function checkSettings({ session: { runtime } }: CommandContext): Finding[] {
  const { config } = runtime;
  const given = settingsInForce(config).filter(({ origins }) => origins.length > 0);
  const notes = [config.warnings, withheldWarning(config) ?? []].flat();
  const trust = config.trusted ? "this folder is trusted" : "this folder is not trusted";
  return [
    ok(`${given.length} set, the rest at their defaults; ${trust}`),
    ...notes.map((message) => warning({ message })),
    ...malformedRules(runtime),
  ];
}

/** A session goes on without such a rule, which for a deny rule leaves a hole. */
function malformedRules(runtime: Runtime): Finding[] {
  const findings: Finding[] = [];
  for (const { values, origin } of runtime.config.layers)
    for (const effect of EFFECTS)
      for (const text of (valueAt(values, ["permissions", effect]) ?? []) as string[]) {
        try {
          grants(runtime).parse(effect, text, origin);
        } catch (cause) {
          findings.push(error(toProblem(cause)));
        }
      }
  return findings;
}
