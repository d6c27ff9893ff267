import type { Feature } from "../../session/feature.ts";
import { chosenModel } from "../models/choice.ts";

/** What only a program that drives the session asks for. */
export const sdkFeature: Feature = {
  requests: {
    keySource: ({ agent }) => chosenModel(agent)?.server.credential?.source ?? null,
    mcpTools: ({ agent }) => agent.tools().flatMap(({ name }) => (name.startsWith("mcp__") ? name : [])),
    knownModels: async (session) => (await import("./models.ts")).knownModels(session),
    servedModels: async (session) => (await import("./models.ts")).servedModels(session),
    rewindFiles: async (session, wanted) => (await import("./rewind-files.ts")).rewindFiles(session, wanted),
  },
  async authorize(call, _access, turn) {
    if (call.tool.name === "AskUserQuestion" && turn.agent.runtime.config.launch.permissionPromptTool)
      await (await import("./questions.ts")).askProgram(call, turn);
  },
};
