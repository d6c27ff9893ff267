import type { Feature } from "../../session/feature.ts";

export const trustFeature: Feature = {
  commands: async () => [(await import("./command.ts")).trustCommand],
  async start(session) {
    if (session.runtime.config.withheld.length > 0) await (await import("./ask.ts")).askForTrust(session);
  },
};
