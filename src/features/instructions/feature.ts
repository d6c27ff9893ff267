import type { Agent } from "../../agent/agent.ts";
import type { Config } from "../../config/config.ts";
import type { Feature } from "../../session/feature.ts";
import { InstructionSet } from "./instruction-set.ts";

const cache = (): { config?: Config; set?: Promise<InstructionSet> } => ({});

/** Read once for each conversation, and again when the settings are reloaded. */
function instructions(agent: Agent): Promise<InstructionSet> | undefined {
  const { config } = agent.runtime;
  if (config.launch.bare || config.launch.safeMode) return undefined;
  const cached = agent.use(cache);
  if (cached.config !== config) Object.assign(cached, { config, set: InstructionSet.load(agent) });
  return cached.set;
}

export const instructionsFeature: Feature = {
  async enter({ agent }) {
    await instructions(agent);
  },
  async brief(agent) {
    (await instructions(agent))?.brief();
  },
  async afterRun({ access }, _output, { agent }) {
    for (const one of access)
      if (one.kind === "read" || one.kind === "write") await (await instructions(agent))?.touch(one.path);
  },
};
