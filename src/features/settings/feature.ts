import type { Feature } from "../../session/feature.ts";

export const settingsFeature: Feature = {
  commands: async () => [(await import("./command.ts")).configCommand],
};
