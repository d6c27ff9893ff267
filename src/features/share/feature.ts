import type { Feature } from "../../session/feature.ts";

export const shareFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,
};
