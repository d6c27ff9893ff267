import type { Feature } from "../../session/feature.ts";

export const statusFeature: Feature = {
  commands: async () => [
    {
      name: "status",
      summary: "Show the version, model, mode, folder, context, cost and MCP servers",
      duringTurn: true,
      run: async ({ agent, show }) => show(await (await import("./view.ts")).statusView(agent)),
    },
  ],
};
