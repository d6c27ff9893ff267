import type { Feature } from "../../session/feature.ts";

export const contextFeature: Feature = {
  commands: async () => [(await import("./command.ts")).contextCommand],
};
