import { stringify } from "smol-toml";
import { withTilde } from "../platform/paths.ts";
import { isObject } from "../protocol/json.ts";
import type { Config } from "./config.ts";
import { mapValues } from "./merge.ts";
import { withheldWarning } from "./trust.ts";

const MASK = "********";
const SECRET_KEY = /(key|token|secret|password|_helper)$/i;
/** In a list of arguments, what follows is a secret. */
const SECRET_FLAG = /^--?[\w-]*(key|token|secret|password)$/i;
/** Any value in these may be a secret, whatever its name. */
const SECRET_TABLES = ["env", "headers"];

/** A value that is safe to show. `path` is its place in the settings. */
export function masked(value: unknown, path: readonly string[] = []): unknown {
  if (isObject(value)) return mapValues(value, (inner, key) => masked(inner, [...path, key]));
  if (Array.isArray(value))
    return value.map((item, index) => (SECRET_FLAG.test(`${value[index - 1]}`) ? MASK : masked(item, path)));
  if (typeof value !== "string") return value;
  if (SECRET_KEY.test(path.at(-1) ?? "") || SECRET_TABLES.includes(path.at(-2) ?? "")) return MASK;
  // Whoever knows the path of a topic or a webhook can use it.
  if (path.at(-2) === "notify") return value.replace(/^(\w+:\/\/)(?:[^/]*@)?([^/?]*).*/, `$1$2/${MASK}`);
  // A signature in a URL's query goes by many names.
  const parameter = /^\w+:\/\//.test(value)
    ? /([?&][\w.-]+=)[^&]+/g
    : /((?:[?&]|^--)[\w-]*(?:key|token|secret|password)=)[^&]+/gi;
  return value.replace(/^(\w+:\/\/)[^/]*@/, `$1${MASK}@`).replace(parameter, `$1${MASK}`);
}

/** The settings in force as TOML, under a list of where they came from. */
export function dumpConfig(config: Config): string {
  const used = config.layers.filter(({ values }) => Object.keys(values).length > 0);
  const notes = [
    used.length > 0 ? "Sources, weakest first:" : "No settings are given; these are the defaults.",
    ...used.map(({ scope, origin }) => `  ${scope}: ${withTilde(origin)}`),
    ...config.warnings,
    withheldWarning(config) ?? [],
  ];
  return `${notes.flat().join("\n").replace(/^/gm, "# ")}\n\n${stringify(masked(config.settings))}`.replace(
    /\n*$/,
    "\n",
  );
}
