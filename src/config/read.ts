import { statSync } from "node:fs";
import { parse, TomlError } from "smol-toml";
import { MAX_SETTINGS_BYTES, readText, reasonOf } from "../platform/input.ts";
import { parseJsonc, pasteHint } from "../platform/jsonc.ts";
import { withTilde } from "../platform/paths.ts";
import { isObject, type JsonObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";

/** A TOML or JSON file, by its ending; nothing if there is no such file. A `Failure` names the file. */
export function readTable(path: string): JsonObject | undefined {
  let text = "";
  try {
    if (!statSync(path, { throwIfNoEntry: false })) return undefined;
    text = readText(path, MAX_SETTINGS_BYTES);
    return path.toLowerCase().endsWith(".toml") ? parse(text) : parseJsonTable(text);
  } catch (error) {
    // As where `.codex` is a file.
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    const [place, hint] =
      error instanceof TomlError ? [`:${error.line}:${error.column}`, pasteHint(text, error.line)] : ["", ""];
    // Only the first line: the rest quotes the file, which may hold keys.
    throw new Failure(`Cannot read ${withTilde(path)}${place}: ${reasonOf(error).split("\n")[0]}${hint}`);
  }
}

export function parseJsonTable(text: string): JsonObject {
  const table = text.trim() ? parseJsonc(text) : {};
  if (!isObject(table)) throw new Error("it is not a JSON object");
  return table;
}
