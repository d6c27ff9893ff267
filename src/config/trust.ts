import { existsSync } from "node:fs";
import { join } from "node:path";
import { realPathOf, targetStatOf, textIn } from "../platform/disk.ts";
import { chantoHome, isInside, mainCheckout, projectKey, relativeIfInside } from "../platform/paths.ts";
import { isObject, type JsonObject } from "../protocol/json.ts";
import { toProblem } from "../protocol/problem.ts";
import type { Config, Layer } from "./config.ts";
import { extensionFiles, extensionFolders, type Place } from "./extension-folders.ts";
import { claudeTrusts } from "./imports/claude.ts";
import { codexTrusts } from "./imports/codex.ts";
import { onlyKeys, valueAt, withoutKey } from "./merge.ts";
import { readTable } from "./read.ts";
import type { Settings } from "./schema.ts";

/** All that an untrusted project may set. They only tighten. */
const UNTRUSTED_KEYS = [
  ["permissions", "deny"],
  ["permissions", "ask"],
];

/** Besides settings, what a project can hold that counts only once it is trusted. */
const TRUSTED_ONLY: readonly { path: string; compat?: keyof Settings["compat"] }[] = [
  { path: ".mcp.json", compat: "claude" },
  { path: "GEMINI.md", compat: "gemini" },
  { path: ".cursor/rules", compat: "cursor" },
  { path: ".github/copilot-instructions.md", compat: "copilot" },
  { path: "CONVENTIONS.md", compat: "aider" },
];

export const MAX_EXTENSION_BYTES = 512 * 1024;

/** A shell block, or a file from elsewhere. A search for `sign` spares most of the work. */
const MORE_THAN_TEXT = [
  { sign: "!", pattern: /(?<!\S)(?:!`|```!)/ },
  { sign: "@", pattern: /(?<![^\s([])@"?(?:[~/]|\S{0,999}\.\.\/)/ },
];
const GRANTING_FIELD = /\b(?:allowed[-_]?tools|hooks|model|effort)["']?\s*:/i;

/** In Chanto's home, where the project cannot write. */
export function trustFile(root: string): string {
  return join(chantoHome(), "trust", `${projectKey(mainCheckout(root))}.json`);
}

/** The user's answer for exactly this folder, if they have given one. One that cannot be read counts as no. */
export function savedTrust(root: string, warn?: (warning: string) => void): boolean | undefined {
  try {
    const saved = readTable(trustFile(root));
    return saved?.root === mainCheckout(root) ? saved.trusted === true : undefined;
  } catch (error) {
    warn?.(`${toProblem(error).message}. This folder is not trusted until you run chanto trust.`);
    return false;
  }
}

/** Whether one agent's files in the project count. Trust given in that agent will do, unless it was refused here. */
export function trustsFilesOf(agent: Layer["agent"], { root, trusted }: Pick<Config, "root" | "trusted">): boolean {
  if (trusted || agent === "chanto" || savedTrust(root) === false) return trusted;
  try {
    return agent === "claude" ? claudeTrusts(mainCheckout(root)) : codexTrusts(mainCheckout(root));
  } catch {
    // A record that is missing or cannot be read grants nothing.
    return false;
  }
}

/** Splits a project's values into those that need no trust, and the names of the rest. */
export function splitByTrust(values: JsonObject): { safe: JsonObject; gated: string[] } {
  const given = UNTRUSTED_KEYS.filter((path) => valueAt(values, path) !== undefined);
  const safe = onlyKeys(values, given);
  const rest = Object.entries(given.reduce(withoutKey, values)).flatMap(([key, value]): [string, unknown][] =>
    key === "permissions" && isObject(value)
      ? Object.entries(value).map(([inner, rules]) => [`${key}.${inner}`, rules])
      : [[key, value]],
  );
  return { safe, gated: rest.filter(([, value]) => !isEmpty(value)).map(([key]) => key) };
}

function isEmpty(value: unknown): boolean {
  return (Array.isArray(value) || isObject(value)) && Object.keys(value).length === 0;
}

export function trustedOnlyPaths(root: string, compat: Settings["compat"]): string[] {
  return TRUSTED_ONLY.filter((one) => (!one.compat || compat[one.compat]) && existsSync(join(root, one.path)))
    .filter((one) => one.compat !== "claude" || !trustsFilesOf("claude", { root, trusted: false }))
    .map(({ path }) => path);
}

/** Agents and output styles need trust. Skills and commands need it for all but the text inside the project. */
export function trustedOnlyExtensions(place: Place): string[] {
  const { root } = place;
  const isMoreThanText = (file: string): boolean =>
    !isInside(root, realPathOf(file) ?? root) ||
    ((targetStatOf(file)?.size ?? 0) <= MAX_EXTENSION_BYTES && needsTrust(textIn(file)));
  return (["skills", "commands", "agents", "output-styles"] as const).flatMap((kind) =>
    extensionFolders(kind, place).flatMap(({ path, scope, agent }) => {
      if (scope === "user" || trustsFilesOf(agent, { root, trusted: false })) return [];
      const isText = kind === "skills" || kind === "commands";
      if (!extensionFiles(kind, path).some((file) => !isText || isMoreThanText(file))) return [];
      return [`${relativeIfInside(root, path)}${isText ? " (all but their text)" : ""}`];
    }),
  );
}

function needsTrust(text: string): boolean {
  const frontmatter = text.trimStart().startsWith("---") ? text.trimStart().split(/[\r\n]---/, 1)[0] : "";
  return (
    GRANTING_FIELD.test(frontmatter ?? "") ||
    MORE_THAN_TEXT.some(({ sign, pattern }) => text.includes(sign) && pattern.test(text))
  );
}

/** What no project may set, trusted or not. Returns the rest, and names what went. */
export function withinProjectLimits(values: JsonObject): { allowed: JsonObject; refused: string[] } {
  // Bun reads these as it starts, so they could run code in any Chanto that a command starts.
  const runtimeVariables = Object.keys(isObject(values.env) ? values.env : {}).filter((name) => /^BUN_/i.test(name));
  const paths = [
    ...(values.mode === "bypassPermissions" ? [["mode"]] : []),
    ...(valueAt(values, ["background", "mode"]) === "bypassPermissions" ? [["background", "mode"]] : []),
    ...("upgrade_url" in values ? [["upgrade_url"]] : []),
    ...runtimeVariables.map((name) => ["env", name]),
  ];
  return {
    allowed: paths.reduce(withoutKey, values),
    refused: paths.map((path) => (path.at(-1) === "mode" ? "bypass mode" : path.join("."))),
  };
}

export function withheldWarning({ withheld }: Config): string | undefined {
  if (withheld.length === 0) return undefined;
  return `This folder is not trusted, so Chanto skipped ${withheld.join("; ")}. To use them, pass --trust or run chanto trust.`;
}
