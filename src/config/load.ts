import { realpathSync } from "node:fs";
import { projectRoot } from "../platform/paths.ts";
import type { Launch } from "../protocol/launch.ts";
import type { Config } from "./config.ts";
import { settingsSchema } from "./schema.ts";

export async function loadConfig(launch: Launch): Promise<Config> {
  const cwd = realpathSync(launch.cwd);
  return {
    settings: settingsSchema.parse(launch.overrides),
    layers: [{ scope: "flags", agent: "chanto", origin: "flags", values: launch.overrides }],
    launch,
    cwd,
    root: projectRoot(cwd),
    trusted: launch.trust ?? false,
    warnings: [],
  };
}
