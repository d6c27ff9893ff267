import type { Feature } from "../../session/feature.ts";

export const btwFeature: Feature = {
  commands: async () => [(await import("./command.ts")).btwCommand],
};
