import { statSync } from "node:fs";
import { canonicalPath } from "../platform/disk.ts";
import { managedFolder } from "../platform/homes.ts";
import { projectRoot, withTilde } from "../platform/paths.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Launch } from "../protocol/launch.ts";
import { Failure } from "../protocol/problem.ts";
import { checked, toSettings } from "./check.ts";
import type { Config, Layer } from "./config.ts";
import { settingsFromEnvironment } from "./environment.ts";
import { LayerReader } from "./layers.ts";
import { mergeValues, valueAt, withoutKey } from "./merge.ts";
import { discoveredSources, managedSources, readLayer, restrictionsLayer, settingsFlagLayer } from "./sources.ts";
import { savedTrust, trustedOnlyExtensions, trustedOnlyPaths } from "./trust.ts";

const ANTHROPIC_VARIABLES = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];

/** Reads and merges every layer. `managed` is a parameter, not a variable, so that no environment can move it. */
export async function loadConfig(launch: Launch, managed = managedFolder()): Promise<Config> {
  const { cwd, root } = placeOf(launch);
  const warnings: string[] = [];
  const trusted = launch.trust || (savedTrust(root, (warning) => warnings.push(warning)) ?? false);
  const reader = new LayerReader({ root, trusted, launch });
  reader.warnings.push(...warnings);

  // Chanto's own files come first, as they say which other agents' files to read.
  const sources = discoveredSources(root, launch);
  const own = sources.map((source) => (source.agent === "chanto" ? reader.own(source) : undefined));
  const given = launch.settings ? [checked(settingsFlagLayer(launch.settings))] : [];
  const flags = checked({ scope: "flags", agent: "chanto", origin: "flags", values: launch.overrides });
  const ownFiles = own.filter((layer) => layer !== undefined);
  const stronger: Layer[] = [
    ...given,
    ...reader.profiles([...ownFiles, ...given], flags),
    checked({ scope: "env", agent: "chanto", origin: "environment", values: settingsFromEnvironment() }),
    flags,
    ...(launch.managedSettings ? [checked(restrictionsLayer(launch.managedSettings))] : []),
    ...managedSources(managed)
      .flatMap((source) => readLayer(source) ?? [])
      .map(checked),
  ];
  const { compat } = merged([...ownFiles, ...stronger]);
  const files = sources.flatMap(
    (source, index) =>
      own[index] ??
      (source.agent === "chanto" || valueAt(compat, [source.agent]) === false ? [] : (reader.imported(source) ?? [])),
  );

  const layers = [...withUsableModel(files, stronger), ...stronger];
  const settings = toSettings(merged(layers));
  settings.permissions.disable_bypass = layers.some(forbidsBypass);
  if (settings.mode === "bypassPermissions") refuseBypass(layers, launch);
  const discovers = !(trusted || launch.bare || launch.safeMode || launch.restricted);
  const found = (): string[] =>
    discovers
      ? [...trustedOnlyPaths(root, settings.compat), ...trustedOnlyExtensions({ cwd, root, launch, settings })]
      : [];
  let withheld: string[] | undefined;
  return {
    settings,
    layers,
    launch,
    cwd,
    root,
    trusted,
    warnings: reader.warnings,
    // This reads every skill of the project, which can wait until the screen is up.
    get withheld() {
      withheld ??= [...reader.withheld, ...found()];
      return withheld;
    },
  };
}

/** For a command that has to run when the settings are what is wrong. */
export async function configOrDefaults(launch: Launch): Promise<Config> {
  const place = placeOf(launch);
  const nothing = { layers: [], trusted: false, withheld: [], warnings: [] };
  return loadConfig(launch).catch(() => ({ ...place, ...nothing, launch, settings: toSettings({}) }));
}

function placeOf(launch: Launch): Pick<Config, "cwd" | "root"> {
  if (!statSync(launch.cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Failure(`There is no folder ${withTilde(launch.cwd)}.`);
  const cwd = canonicalPath(launch.cwd);
  return { cwd, root: projectRoot(cwd) };
}

function merged(layers: readonly Layer[]): JsonObject {
  return layers.reduce<JsonObject>((all, { values }) => mergeValues(all, values), {});
}

/** The model chosen in Claude Code counts only where there is a key for it and nothing is set up for Chanto. */
function withUsableModel(files: Layer[], stronger: Layer[]): Layer[] {
  const isClaudeChoice = ({ agent, values }: Layer): boolean => agent === "claude" && "model" in values;
  if (!files.some(isClaudeChoice)) return files;
  const layers = [...files, ...stronger];
  const all = merged(layers);
  const hasKey =
    all.api_key_helper || ANTHROPIC_VARIABLES.some((name) => valueAt(all, ["env", name]) ?? process.env[name]);
  const setUp = layers.some(
    ({ agent, values }) =>
      agent === "chanto" && (values.model || values.base_url || (values.provider ?? "anthropic") !== "anthropic"),
  );
  return hasKey && !setUp
    ? files
    : files.map((layer) => (isClaudeChoice(layer) ? { ...layer, values: withoutKey(layer.values, ["model"]) } : layer));
}

/** A stronger layer cannot lift this. */
function forbidsBypass({ values }: Layer): boolean {
  return valueAt(values, ["permissions", "disable_bypass"]) === true;
}

function refuseBypass(layers: readonly Layer[], { restricted }: Launch): void {
  const forbidder = restricted ? "--restricted" : layers.findLast(forbidsBypass)?.origin;
  if (forbidder)
    throw new Failure(`Bypass mode is ruled out by ${withTilde(forbidder)}.`, {
      fix: "Choose another, such as --mode acceptEdits.",
    });
}
