import type { Feature } from "../../session/feature.ts";

export const costFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,
};
