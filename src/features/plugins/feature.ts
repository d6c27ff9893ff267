import type { Feature } from "../../session/feature.ts";

export const pluginsFeature: Feature = {
  commands: async () => [(await import("./command.ts")).pluginCommand],
};
