import type { Feature } from "../../session/feature.ts";

export const compactionFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,
  async start(session) {
    const { launch, settings } = session.runtime.config;
    if (settings.idle_compaction && launch.frontend === "tui") (await import("./idle.ts")).compactWhenIdle(session);
  },
};
