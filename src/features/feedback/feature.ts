import type { Feature } from "../../session/feature.ts";

export const feedbackFeature: Feature = {
  commands: async () => [
    {
      name: "feedback",
      aliases: ["bug"],
      args: "[what happened]",
      summary: "Save a redacted report for you to pass on; nothing is sent",
      run: async (context) => (await import("./report.ts")).saveReport(context),
    },
  ],
};
