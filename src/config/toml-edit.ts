import { parse } from "smol-toml";
import { isObject, type JsonObject } from "../protocol/json.ts";
import { valueAt } from "./merge.ts";

/** A table header, or a key with its value. */
interface Statement {
  /** From the top of the file. */
  path: string[];
  /** The header that it stands under, or is. */
  table: string[];
  start: number;
  /** Where the value starts; absent for a header. */
  valueStart?: number;
  /** Before any trailing comment. */
  end: number;
}

const TOKEN =
  /"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#.*|[[\]{}=\n]|[^\s"'#[\]{}=]+/g;

/** Changes one key of a TOML text and keeps its comments and layout, which smol-toml's `stringify` would drop. */
export function editToml(text: string, path: readonly string[], value: unknown): string {
  if (text.startsWith("\uFEFF")) return `\uFEFF${editToml(text.slice(1), path, value)}`;
  const wanted = withValue(parse(text), path, value);
  const edited = splice(text, path, wanted);
  // A layout that the edit does not foresee must fail, not damage the file.
  if (!Bun.deepEquals(withoutEmptyTables(parse(edited)), withoutEmptyTables(wanted)))
    throw new Error("the file's layout is unusual there, so please edit it by hand.");
  return edited;
}

function splice(text: string, path: readonly string[], wanted: JsonObject): string {
  const statements = statementsOf(text);
  // The key itself, or an inline table that holds it.
  const holder = statements.find((one) => one.valueStart !== undefined && startsWith(path, one.path));
  const value = valueAt(wanted, holder?.path ?? path);
  if (holder && value !== undefined)
    return text.slice(0, holder.valueStart) + tomlValue(value) + text.slice(holder.end);

  const old = statements.filter((one) => startsWith(one.path, path));
  if (old.length > 0 && isObject(value)) {
    const keys = new Set([...Object.keys(valueAt(parse(text), path) ?? {}), ...Object.keys(value)]);
    return [...keys].reduce((edited, key) => splice(edited, [...path, key], wanted), text);
  }
  const cleared = old.reduceRight(
    (edited, { start, end }) => edited.slice(0, start) + edited.slice(end).replace(/^[ \t]*(\r?\n)?/, ""),
    text,
  );
  return value === undefined ? cleared : insert(cleared, path, value);
}

function insert(text: string, path: readonly string[], value: unknown): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const ended = text === "" || text.endsWith("\n") ? text : text + newline;
  const statements = statementsOf(ended);
  const parent = path.slice(0, -1);
  const line = (table: readonly string[]): string =>
    `${tomlKey(path.slice(table.length))} = ${tomlValue(value)}${newline}`;
  const sibling = statements.findLast((one) => startsWith(one.path, parent) && startsWith(parent, one.table));
  if (sibling) {
    const at = ended.indexOf("\n", sibling.end) + 1;
    return ended.slice(0, at) + line(sibling.table) + ended.slice(at);
  }
  if (parent.length > 0) return `${ended}${ended && newline}[${tomlKey(parent)}]${newline}${line(parent)}`;
  return statements.length > 0 ? line([]) + newline + ended : ended + line([]);
}

/** `text` is known to be valid TOML. */
function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let table: string[] = [];
  let tokens: RegExpExecArray[] = [];
  let depth = 0;
  for (const token of `${text}\n`.matchAll(TOKEN)) {
    const [word] = token;
    if (word === "[" || word === "{") depth++;
    if (word === "]" || word === "}") depth--;
    if (word !== "\n" && !word.startsWith("#")) tokens.push(token);
    const [first, last] = [tokens[0], tokens.at(-1)];
    if (word !== "\n" || depth > 0 || !first || !last) continue;

    const [start, end] = [first.index, last.index + last[0].length];
    if (first[0] === "[") {
      table = keysOf(text.slice(start, end).replace(/^\[+|\]+$/g, ""));
      statements.push({ path: table, table, start, end });
    } else {
      const equals = tokens.findIndex(([one]) => one === "=");
      const path = [...table, ...keysOf(text.slice(start, tokens[equals]?.index))];
      statements.push({ path, table, start, valueStart: tokens[equals + 1]?.index, end });
    }
    tokens = [];
  }
  return statements;
}

/** Reads a dotted key, quotes and all. */
export function keysOf(dotted: string): string[] {
  const below = (table: unknown): string[] =>
    isObject(table) ? Object.entries(table).flatMap(([key, inner]) => [key, ...below(inner)]) : [];
  return below(parse(`${dotted} = 0`));
}

function startsWith(path: readonly string[], prefix: readonly string[]): boolean {
  return prefix.length <= path.length && prefix.every((key, index) => key === path[index]);
}

function withValue(table: unknown, [key = "", ...rest]: readonly string[], value: unknown): JsonObject {
  const old = isObject(table) ? table : {};
  if (value === undefined && !Object.hasOwn(old, key)) return old;
  return { ...old, [key]: rest.length > 0 ? withValue(old[key], rest, value) : value };
}

function withoutEmptyTables(value: unknown): unknown {
  if (!isObject(value)) return value;
  const kept = Object.entries(value)
    .map(([key, inner]) => [key, withoutEmptyTables(inner)])
    .filter(([, inner]) => inner !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export function tomlKey(path: readonly PropertyKey[]): string {
  return path.map((key) => (/^[\w-]+$/.test(String(key)) ? String(key) : tomlValue(key))).join(".");
}

/** A value as it is written on one line. */
export function tomlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const pairs = Object.entries(value)
    .filter(([, inner]) => inner !== undefined)
    .map(([key, inner]) => `${tomlKey([key])} = ${tomlValue(inner)}`);
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}
