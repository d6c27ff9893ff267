import { readFileSync, statSync } from "node:fs";
import { parse, TomlError } from "smol-toml";
import { withTilde } from "../platform/paths.ts";
import { isObject, type JsonObject } from "../protocol/json.ts";
import { Failure, toProblem } from "../protocol/problem.ts";

const MAX_SETTINGS_BYTES = 2e6;

/** A TOML or JSON file, by its ending; nothing if there is no such file. A `Failure` names the file. */
export function readTable(path: string): JsonObject | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    // A repository can hold a link to a device that never ends.
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > MAX_SETTINGS_BYTES) throw new Error(`it is over ${MAX_SETTINGS_BYTES / 1e6} MB`);
    const text = new TextDecoder().decode(readFileSync(path));
    return path.toLowerCase().endsWith(".toml") ? parse(text) : parseJsonTable(text);
  } catch (error) {
    // As where `.codex` is a file.
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    const place = error instanceof TomlError ? `:${error.line}:${error.column}` : "";
    // Only the first line: the rest quotes the file, which may hold keys.
    throw new Failure(`Cannot read ${withTilde(path)}${place}: ${toProblem(error).message.split("\n")[0]}`);
  }
}

export function parseJsonTable(text: string): JsonObject {
  const table: unknown = text.trim() ? Bun.JSONC.parse(text) : {};
  if (!isObject(table)) throw new Error("it is not a JSON object");
  return table;
}
