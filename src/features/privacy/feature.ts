import type { Feature } from "../../session/feature.ts";

export const privacyFeature: Feature = {
  commands: async () => [
    {
      name: "privacy-settings",
      summary: "Show what may leave this machine, and how to stop each",
      duringTurn: true,
      run: async ({ agent, show }) => show(await (await import("./view.ts")).privacyView(agent)),
    },
  ],
};
