import { writtenPaths } from "../../protocol/call.ts";
import type { Feature } from "../../session/feature.ts";
import { surroundings } from "../../tools/shell/surroundings.ts";
import { sandboxState, wantsSandbox } from "./state.ts";

export const sandboxFeature: Feature = {
  commands: async () => [(await import("./commands.ts")).sandboxCommand],
  start({ runtime }) {
    runtime.use(surroundings).confine = async (caller, env, signal) =>
      wantsSandbox(caller)
        ? runtime.use((await import("./confinement.ts")).confiner).confine(caller, env, signal)
        : undefined;
  },
  beforeRun: (_call, { agent, signal }) => agent.runtime.use(sandboxState).confiner?.reviewChanges(signal),
  afterRun({ access }, _output, { agent }) {
    agent.runtime.use(sandboxState).confiner?.acceptChanges(writtenPaths(access));
  },
  afterTurn: (_result, { agent }) => agent.runtime.use(sandboxState).confiner?.reviewChanges(),
  leave: ({ runtime }) => runtime.use(sandboxState).confiner?.reviewChanges(),
};
