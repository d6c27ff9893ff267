import { existsSync } from "node:fs";
import type { Feature } from "../../session/feature.ts";
import { memoryFolder, remembers, SCOPES } from "./places.ts";
import { memoryTool } from "./tool.ts";

const KEY = "memory";

export const memoryFeature: Feature = {
  mainOnly: true,
  commands: async () => (await import("./commands.ts")).commands,

  tools(tools, { runtime: { config } }) {
    const offered = config.launch.tools?.includes(memoryTool.name) ?? remembers(config);
    return offered ? [...tools, memoryTool] : tools;
  },
  async brief(agent) {
    const { config } = agent.runtime;
    if (!remembers(config)) return;
    const any = SCOPES.some((scope) => existsSync(memoryFolder(scope, config.root)));
    const index = any && (await import("./store.ts")).briefing(config.root);
    if (index) agent.remind(index, KEY);
    else if (agent.context.reminded(KEY)) agent.remind("The memories that you were shown have been deleted.", KEY);
  },
};
