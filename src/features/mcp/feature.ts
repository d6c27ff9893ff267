import type { Agent } from "../../agent/agent.ts";
import { toProblem } from "../../protocol/problem.ts";
import type { Feature } from "../../session/feature.ts";
import type { Session } from "../../session/session.ts";
import type { Hub } from "./hub.ts";
import { mcpState, openHub } from "./state.ts";

/** Loading the client and starting servers wait until the screen is up. */
const AFTER_FIRST_FRAME_MS = 150;

function hubOf({ runtime }: Pick<Agent, "runtime">): Hub | undefined {
  return runtime.use(mcpState).hub;
}

async function start(session: Session): Promise<void> {
  const { runtime } = session;
  const state = runtime.use(mcpState);
  state.root = runtime.config.root;
  const { permissionPromptTool: approver, frontend } = runtime.config.launch;
  // Last, so that hooks answer first.
  if (approver && approver !== "stdio" && frontend === "print")
    session.policies.push({
      approve: async (permission, turn) => (await import("./approver.ts")).askTool(approver, permission, turn),
    });
  const servers = state.readServers();
  if (servers.length === 0) return;

  runtime.setStatus({
    mcpServers: servers.map(({ name, disabled }) => ({ name, status: disabled ? "disabled" : "pending" })),
  });
  const wake = async (): Promise<Hub> => {
    const hub = await openHub(session);
    if (state.waking) hub.follow(servers);
    state.waking = undefined;
    return hub;
  };
  state.waking = wake;
  // A script has one go, so it waits for its tools.
  if (frontend === "print" || !runtime.attends("confirm")) return (await wake()).settle();
  const report = (error: unknown): void => runtime.notify("error", toProblem(error));
  setTimeout(() => runtime.closing.signal.aborted || wake().catch(report), AFTER_FIRST_FRAME_MS).unref();
}

export const mcpFeature: Feature = {
  commands: async () => [(await import("./command.ts")).mcpCommand],
  discoverCommands: async (session) => hubOf(session)?.promptCommands() ?? [],
  costs: async (session) => hubOf(session)?.costs(session.agent) ?? [],
  check: async (config) => (await import("./check.ts")).checkServers(config),
  requests: {
    completeResource: (session, { query }) => hubOf(session)?.completeResource(session.agent, query) ?? [],
    mcpMessage: (session, { server, message }) => hubOf(session)?.receive(server, message),
  },

  start,
  // A program asks for the tools before its first prompt.
  enter: (session) =>
    session.runtime.config.launch.frontend === "print" ? hubOf(session)?.shelve(session.agent) : undefined,
  async reconfigure(session) {
    const { runtime } = session;
    const state = runtime.use(mcpState);
    if (state.root !== runtime.config.root) return;
    const servers = state.readServers();
    if (servers.length === 0 && !state.hub && !state.waking) return;
    state.waking = undefined;
    (await openHub(session)).follow(servers);
  },

  tools: (tools, agent) => hubOf(agent)?.join(tools, agent) ?? tools,
  brief: (agent) => hubOf(agent)?.brief(agent),
  async beforePrompt(prompt, turn) {
    const { waking, hub } = turn.agent.runtime.use(mcpState);
    if (waking || hub) await ((await waking?.()) ?? hub)?.beforePrompt(prompt, turn);
  },
  beforeStep: (turn) => hubOf(turn.agent)?.beforeStep(turn),
};
