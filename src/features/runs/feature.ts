import type { Feature } from "../../session/feature.ts";

export const runsFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,
};
