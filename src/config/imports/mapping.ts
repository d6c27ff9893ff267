import type { JsonObject } from "../../protocol/json.ts";
import { mergeAt, valueAt } from "../merge.ts";

/** Another agent's dotted key, Chanto's key for it, and how the value changes. Converting to nothing skips it. */
export type Mapping = [theirs: string, ours: string, convert?: (value: unknown) => unknown];

/** Keys that no mapping names are left out. Values are checked later, like any layer's. */
export function translate(theirs: JsonObject, mappings: readonly Mapping[]): JsonObject {
  let ours: JsonObject = {};
  for (const [from, to, convert] of mappings) {
    const found = valueAt(theirs, from.split(".")) ?? undefined;
    const value = found !== undefined && convert ? convert(found) : found;
    if (value !== undefined) ours = mergeAt(ours, to.split("."), value);
  }
  return ours;
}
