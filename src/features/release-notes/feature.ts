import type { Feature } from "../../session/feature.ts";

export const releaseNotesFeature: Feature = {
  commands: async () => [
    {
      name: "release-notes",
      args: "[version]",
      summary: "Show what changed in each version",
      duringTurn: true,
      run: async ({ args, show }) => show({ kind: "markdown", text: (await import("./notes.ts")).releaseNotes(args) }),
    },
  ],
};
