import type { Feature } from "../../session/feature.ts";

export const compactionFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,
};
