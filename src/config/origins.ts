import { isObject } from "../protocol/json.ts";
import type { Layer } from "./config.ts";
import { addsUp, valueAt } from "./merge.ts";

/** The layers that a setting's value comes from, weakest first: several for a table, or a list that adds up. */
export function layersBehind(layers: readonly Layer[], path: readonly string[]): Layer[] {
  const setters = layers.filter(({ values }) => valueAt(values, path) !== undefined);
  const value = valueAt(setters.at(-1)?.values, path);
  return isObject(value) || (Array.isArray(value) && addsUp(path.join("."))) ? setters : setters.slice(-1);
}
