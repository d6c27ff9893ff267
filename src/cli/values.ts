import { mergeAt } from "../config/merge.ts";
import { parseJsonTable } from "../config/read.ts";
import { MAX_TEAM_SIZE } from "../config/team-size.ts";
import { flagDefinition } from "../extensions/agents/definition.ts";
import { serversIn } from "../extensions/mcp/sources.ts";
import { targetStatOf } from "../platform/disk.ts";
import { MAX_PROMPT_BYTES, readText } from "../platform/input.ts";
import { resolvePath } from "../platform/paths.ts";
import { isObject, type JsonObject } from "../protocol/json.ts";
import { toProblem, UsageFailure } from "../protocol/problem.ts";
import type { Flag, Plan } from "./flag.ts";

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Overrides a setting, named as in `config.toml`. */
export function override({ launch }: Plan, key: string, value: unknown): void {
  launch.overrides = mergeAt(launch.overrides, key.split("."), value);
}

/** For a flag whose value is a setting's. An empty value leaves the setting alone. */
export function setting(key: string, read: (value: string) => unknown = String): Flag["apply"] {
  return (plan, value) => {
    if (value !== "") override(plan, key, read(value));
  };
}

export function wholeNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new UsageFailure(`"${value}" is not a whole number above 0.`);
  return Number(value);
}

export function teamSize(value: string): number {
  if (wholeNumber(value) > MAX_TEAM_SIZE) throw new UsageFailure(`A team has at most ${MAX_TEAM_SIZE} agents.`);
  return Number(value);
}

export function amount(value: string): number {
  const usd = Number(/^\$?(\d+\.?\d*|\.\d+)$/.exec(value)?.[1]);
  if (!(usd > 0)) throw new UsageFailure(`"${value}" is not an amount above 0, such as 2.50.`);
  return usd;
}

export function uuid(value: string): string {
  if (!UUID.test(value)) throw new UsageFailure(`"${value}" is not a UUID.`);
  return value.toLowerCase();
}

/** Splits at commas and spaces, but not inside parentheses: `Bash(git log:*) Read`. */
export function toolList(value: string): string[] {
  const items = [""];
  let depth = 0;
  for (const character of value) {
    if (character === "(") depth++;
    if (character === ")" && depth > 0) depth--;
    if (depth === 0 && /[\s,]/.test(character)) items.push("");
    else items[items.length - 1] += character;
  }
  return items.filter(Boolean);
}

/** A path on the command line starts at the shell's folder, whatever `--cwd` says. */
export function absolute(path: string): string {
  return resolvePath(process.cwd(), path);
}

export function fileText(path: string): string {
  return readText(absolute(path), MAX_PROMPT_BYTES, { pipes: true });
}

export function existingFolder(path: string): string {
  if (!targetStatOf(absolute(path))?.isDirectory())
    throw new UsageFailure(`"${path}" is not a folder.${/\.zip$/i.test(path) ? " Unpack it first." : ""}`);
  return absolute(path);
}

export function agentTable(value: string): Record<string, JsonObject> {
  const table = jsonTable(value);
  for (const [name, given] of Object.entries(table)) {
    try {
      flagDefinition(name, isObject(given) ? given : {});
    } catch (error) {
      throw new UsageFailure(`"${name}": ${toProblem(error).message}.`);
    }
  }
  return table as Record<string, JsonObject>;
}

export function serverTable(value: string): JsonObject {
  const servers = serversIn(jsonTable(value));
  if (isObject(servers) && Object.values(servers).every(isObject)) return servers;
  throw new UsageFailure('expected {"mcpServers": {"<name>": {"command": …}}}.');
}

/** JSON or a file's path. A pipe, as in `<(…)`, is read here, since each reload would find it empty. */
export function settingsSource(value: string): string {
  if (!value || value.trimStart().startsWith("{")) return value;
  return targetStatOf(absolute(value))?.isFIFO() ? JSON.stringify(jsonTable(value)) : absolute(value);
}

/** JSON, or a file of it. */
function jsonTable(value: string): JsonObject {
  return parseJsonTable(/^\s*([{[]|$)/.test(value) ? value : fileText(value));
}
