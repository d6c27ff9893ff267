import type { Environment } from "../platform/process.ts";
import { WINDOWS } from "../platform/system.ts";
import type { JsonObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";
import type { Config } from "./config.ts";
import { mergeAt } from "./merge.ts";

const TEXT_VARIABLES = {
  CHANTO_MODEL: "model",
  CHANTO_PROVIDER: "provider",
  CHANTO_BASE_URL: "base_url",
  CHANTO_API_KEY: "api_key",
};

const SWITCH_VARIABLES: Record<string, [key: string, value: boolean]> = {
  CHANTO_NO_CLAUDE_CONFIG: ["compat.claude", false],
  CHANTO_NO_CODEX_CONFIG: ["compat.codex", false],
  CHANTO_AX_SCREEN_READER: ["screen_reader", true],
  CLAUDE_AX_SCREEN_READER: ["screen_reader", true],
  CHANTO_SCREEN_READER: ["screen_reader", true],
};

const OPTIMIZATIONS = ["concise_prose", "quiet", "provenance"];

/** Whether a variable that works as a switch is set to anything but a way of saying no. */
export function isOn(variable: string): boolean {
  return !/^(|0|false|no|off)$/i.test(process.env[variable]?.trim() ?? "");
}

/** The settings that environment variables give. */
export function settingsFromEnvironment(): JsonObject {
  const texts = Object.entries(TEXT_VARIABLES).filter(([variable]) => process.env[variable]);
  const switches = Object.entries(SWITCH_VARIABLES).filter(([variable]) => isOn(variable));
  return switches.reduce<JsonObject>((values, [, [key, value]]) => mergeAt(values, key.split("."), value), {
    ...Object.fromEntries(texts.map(([variable, key]) => [key, process.env[variable]])),
    ...optimizations(),
  });
}

/** CHANTO_OPTIMIZE names the switches to turn on, or is "all" or "none". */
function optimizations(): JsonObject {
  const names = process.env.CHANTO_OPTIMIZE?.toLowerCase().match(/[^\s,]+/g) ?? [];
  const switches = names.flatMap((name) => {
    const named = OPTIMIZATIONS.filter((key) => [key, key.split("_")[0], "all", "none"].includes(name));
    if (named.length > 0) return named.map((key) => [key, name !== "none"]);
    throw new Failure(`CHANTO_OPTIMIZE has no switch "${name}".`, {
      fix: "Use concise, quiet or provenance, with commas between them, or all or none.",
    });
  });
  return switches.length > 0 ? { optimize: Object.fromEntries(switches) } : {};
}

/** The TMPDIR that commands get, so that `$TMPDIR/x` never means `/x`. On Windows, the shell sets its own. */
export function commandTemp({ settings }: Config): string | undefined {
  return WINDOWS ? undefined : settings.env.TMPDIR || process.env.TMPDIR || "/tmp";
}

/** What providers read their keys from and child processes start from: Chanto's own, plus the `env` setting. */
export function environment({ settings, launch }: Config): Environment {
  return {
    ...process.env,
    // Windows calls it Path, and a copy no longer ignores case.
    ...(WINDOWS && { PATH: process.env.PATH }),
    ...settings.env,
    ...(launch.bare && { CLAUDE_CODE_SIMPLE: "1" }),
    ...(launch.safeMode && { CLAUDE_CODE_SAFE_MODE: "1" }),
    ...(launch.restricted && { CLAUDE_CODE_RESTRICTED: "1" }),
    ...(settings.screen_reader && { CHANTO_AX_SCREEN_READER: "1", CLAUDE_AX_SCREEN_READER: "1" }),
  };
}
