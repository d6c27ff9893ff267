import type { Feature } from "../../session/feature.ts";

export const visionFeature: Feature = {
  commands: async () => [(await import("./command.ts")).visionCommand],
};
