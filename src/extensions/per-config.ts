import type { Config } from "../config/config.ts";

/** Loads once for each reading of the settings. */
export function perConfig<Value>(load: (config: Config) => Value): (config: Config) => Value {
  const loaded = new WeakMap<Config, Value>();
  return (config) => loaded.getOrInsertComputed(config, load);
}
