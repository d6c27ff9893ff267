import type { Config } from "../../config/config.ts";
import { remembers } from "../memory/places.ts";

export function learns(config: Config): boolean {
  return config.settings.learning.enabled && remembers(config);
}
