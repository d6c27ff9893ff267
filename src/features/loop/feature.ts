import type { Feature } from "../../session/feature.ts";
import { current } from "./current.ts";
import { keepListing, renewListing, withScheduling } from "./interactive.ts";
import { wakeupTool } from "./wakeup-tool.ts";

export const loopFeature: Feature = {
  commands: async () => [(await import("./command.ts")).loopCommand],
  interrupted: ({ runtime }) => runtime.use(current).loop?.end("Stopped the loop."),
  leave({ runtime }, reason) {
    if (reason !== "rewind") runtime.use(current).loop?.end("The loop ended with its conversation.");
  },
  tools: (tools, agent) => withScheduling(tools, [wakeupTool], agent),
  beforePrompt({ midTurn }, { agent }) {
    if (agent.parent || midTurn) return;
    keepListing(agent);
    agent.runtime.use(current).loop?.brief(agent);
  },
  milestone({ name }, agent) {
    if (name === "PostCompact" && !agent.parent) renewListing(agent);
    return undefined;
  },
};
