import type { Feature } from "../../session/feature.ts";

export const helpFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,
};
