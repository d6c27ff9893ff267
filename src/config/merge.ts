import { isObject, type JsonObject } from "../protocol/json.ts";

/** Lists that every layer adds to. Any other list is replaced by a stronger layer's. */
export function addsUp(key: string): boolean {
  return /^(permissions|hooks|mcp|sandbox|secrets)\./.test(key);
}

/** Tables merge by key, rule and hook lists add up, and otherwise `stronger` wins. Neither input is changed. */
export function mergeValues(weaker: JsonObject, stronger: JsonObject, prefix = ""): JsonObject {
  const merged = Object.entries(stronger).map(([key, value]) => {
    const old = Object.hasOwn(weaker, key) ? weaker[key] : undefined;
    if (isObject(old) && isObject(value)) return [key, mergeValues(old, value, `${prefix}${key}.`)];
    if (Array.isArray(old) && Array.isArray(value) && addsUp(prefix)) return [key, [...new Set([...old, ...value])]];
    return [key, value];
  });
  return { ...weaker, ...Object.fromEntries(merged) };
}

/** `["a", "b"]` and 1 make `{ a: { b: 1 } }`. */
export function keyPathValue(path: readonly string[], value: unknown): JsonObject {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value) as JsonObject;
}

/** As if a stronger layer gave only this one key. */
export function mergeAt(values: JsonObject, path: readonly string[], value: unknown): JsonObject {
  return mergeValues(values, keyPathValue(path, value));
}

/** A copy with only these keys. */
export function onlyKeys(values: JsonObject, paths: readonly string[][]): JsonObject {
  return paths.reduce<JsonObject>((kept, path) => mergeAt(kept, path, valueAt(values, path)), {});
}

export function valueAt(values: unknown, path: readonly string[]): unknown {
  return path.reduce((table, key) => (isObject(table) && Object.hasOwn(table, key) ? table[key] : undefined), values);
}

/** A copy without one key, and without any table that this leaves empty. */
export function withoutKey(values: JsonObject, [key = "", ...below]: readonly string[]): JsonObject {
  if (!Object.hasOwn(values, key)) return values;
  const { [key]: inner, ...others } = values;
  if (below.length === 0) return others;
  const rest = isObject(inner) ? withoutKey(inner, below) : inner;
  return isObject(rest) && Object.keys(rest).length === 0 ? others : { ...values, [key]: rest };
}

export function mapValues(table: JsonObject, change: (value: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [key, change(value, key)]));
}
