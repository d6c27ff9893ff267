import * as z from "zod";
import { defineTool, isChosen } from "../../agent/tool.ts";
import type { Feature } from "../../session/feature.ts";
import { bashTool } from "../../tools/bash.ts";
import { monitors } from "./monitors.ts";

const monitorTool = defineTool({
  name: "Monitor",
  description: "Run a command in the background and be sent each line that it prints. Filter to what matters.",
  category: "shell",
  schema: z.object({
    command: z.string().min(1),
    description: z.string().optional(),
    timeout_ms: z.number().optional().describe("300000, max 1800000"),
  }),
  label: ({ command }) => command,
  access: ({ command }, agent) => bashTool.access({ command }, agent),
  run: async (request, context) => (await import("./monitor.ts")).startMonitor(request, context),
});

export const monitorFeature: Feature = {
  tools(tools, { runtime }) {
    const { launch } = runtime.config;
    const wanted = isChosen(monitorTool, launch) ?? (!launch.bare && tools.includes(bashTool));
    return wanted ? [...tools, monitorTool] : tools;
  },
  beforeStep({ agent }) {
    const news = agent.use(monitors).take();
    if (news) agent.remind(news);
  },
  beforeStop: (_reply, turn) => turn.agent.use(monitors).awaitNews(turn),
};
