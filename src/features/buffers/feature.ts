import type { Feature } from "../../session/feature.ts";

/** Tools work on the disk. This keeps them from overlooking what the user has typed in an editor and not saved. */
export const buffersFeature: Feature = {
  async beforeCall(call, turn) {
    if (turn.agent.runtime.config.launch.clientBuffers && call.tool.category === "edit")
      await (await import("./unsaved.ts")).askIfUnsaved(call, turn);
  },
  async afterRun(call, output, turn) {
    if (turn.agent.runtime.config.launch.clientBuffers && call.tool.category === "read" && !output.isError)
      await (await import("./unsaved.ts")).noteUnsaved(call, output, turn);
  },
};
