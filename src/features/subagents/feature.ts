import { isChosen } from "../../agent/tool.ts";
import type { Feature } from "../../session/feature.ts";
import { backgroundJobs } from "../../tools/shell/jobs.ts";
import { forkRunner } from "../skills/fork.ts";
import { roster } from "./roster.ts";
import { remindOfTypes, taskTool } from "./task-tool.ts";

export const subagentsFeature: Feature = {
  commands: async () => [(await import("./command.ts")).tasksCommand],
  requests: {
    agentTranscript: ({ runtime }, { id }) => ({
      ...runtime.use(roster).get(id).transcript(),
      seq: runtime.events.seq,
    }),
    messageAgent: ({ runtime }, { id, text }) => runtime.use(roster).get(id).message(text),
    stopAgent: ({ runtime }, { id }) => runtime.use(roster).stop(id),
  },

  async start(session) {
    session.runtime.use(backgroundJobs).stopAgent = (parent, name) => session.runtime.use(roster).stopFor(parent, name);
    session.runtime.use(forkRunner).run = async (fork, turn) => (await import("./task.ts")).runFork(fork, turn);
    if (session.runtime.config.launch.agent) (await import("./main-agent.ts")).startAsAgent(session);
  },
  leave: ({ runtime }, reason) => runtime.use(roster).clear(reason !== "exit"),

  tools(tools, agent) {
    const { launch } = agent.runtime.config;
    const wanted = isChosen(taskTool, launch) ?? !launch.bare;
    return wanted && agent.depth < agent.settings.resources.max_agent_depth ? [...tools, taskTool] : tools;
  },
  brief: remindOfTypes,
  beforeStep: ({ agent }) => agent.runtime.use(roster).passReports(agent),
  beforeStop: (_reply, turn) => turn.agent.runtime.use(roster).awaitReports(turn),
};
