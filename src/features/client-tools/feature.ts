import type { Tool } from "../../agent/tool.ts";
import type { Feature } from "../../session/feature.ts";

const offered = (): Tool[] => [];

/** The tools that run in the program that drives the session. */
export const clientToolsFeature: Feature = {
  mainOnly: true,
  async start({ agent, runtime }) {
    const { clientTools } = runtime.config.launch;
    if (clientTools?.length)
      runtime.use(offered).push(...(await (await import("./tools.ts")).toTools(clientTools, agent.tools())));
  },
  tools: (tools, { runtime }) => (runtime.config.launch.clientTools ? [...tools, ...runtime.use(offered)] : tools),
};
