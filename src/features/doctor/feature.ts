import type { Feature } from "../../session/feature.ts";

export const doctorFeature: Feature = {
  commands: async () => [
    {
      name: "doctor",
      args: "[--json]",
      summary: "Check the settings, model, sandbox and extensions, and say how to fix what is wrong",
      duringTurn: true,
      subcommand: { words: ["--json"], despiteSettings: true },
      run: async (context) => (await import("./doctor.ts")).doctor(context),
    },
  ],
};
