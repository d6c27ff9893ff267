import type { Agent } from "../../agent/agent.ts";
import type { Feature } from "../../session/feature.ts";
import { learns } from "./learns.ts";

/** Only a person at the keyboard is evidence: a script's prompts and denials teach nothing. */
function watch(
  agent: Agent,
  look: (observe: typeof import("./observe.ts")) => Promise<void>,
): Promise<void> | undefined {
  const { config } = agent.runtime;
  const watched = config.launch.frontend !== "print" && learns(config);
  return watched ? import("./observe.ts").then(look) : undefined;
}

export const lessonsFeature: Feature = {
  mainOnly: true,
  commands: async () => [(await import("./command.ts")).learnedCommand],

  beforePrompt: (prompt, { agent }) =>
    agent.context.messages.length > 0 ? watch(agent, (observe) => observe.prompt(prompt, agent)) : undefined,
  afterTurn: (result, { agent }) => watch(agent, (observe) => observe.turnEnd(result, agent)),
  leave: ({ agent }, reason) =>
    reason === "rewind" ? watch(agent, async (observe) => observe.beforeRewind(agent)) : undefined,
  enter: ({ agent }, arrival) => (arrival === "rewind" ? watch(agent, (observe) => observe.rewound(agent)) : undefined),
  async milestone({ name, data }, agent) {
    if (name === "UserShellCommand") await watch(agent, (observe) => observe.command(String(data.command), agent));
    return undefined;
  },
};
