import type { Feature } from "../../session/feature.ts";

export const runnerFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,
};
