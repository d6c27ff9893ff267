import type { Feature } from "../../session/feature.ts";

export const formattingFeature: Feature = {
  async afterRun(call, output, turn) {
    if (call.tool.category !== "edit" || output.isError) return;
    const { format, lint } = turn.agent.settings;
    if (![format, lint].some(({ auto, commands }) => auto || Object.keys(commands).length > 0)) return;
    await (await import("./after-edit.ts")).afterEdit(output, turn);
  },
};
