import type { Feature } from "../../session/feature.ts";

export const teamFeature: Feature = {
  commands: async () => [(await import("./command.ts")).teamCommand],
};
