import type { Call } from "../../agent/policy.ts";
import type { Runtime } from "../../agent/runtime.ts";
import { Slots } from "../../platform/slots.ts";
import type { Feature } from "../../session/feature.ts";

const commandSlots = (runtime: Runtime): Slots =>
  new Slots(() => runtime.config.settings.resources.max_parallel_commands);
const held = new WeakMap<Call, Disposable>();

/** Keeps a fan-out of agents from starting more commands at once than the machine should run. */
export const resourcesFeature: Feature = {
  async beforeRun(call, { agent, signal }) {
    if (call.access.some(({ kind }) => kind === "shell"))
      held.set(call, await agent.runtime.use(commandSlots).take(signal));
  },
  afterRun: (call) => held.get(call)?.[Symbol.dispose](),
};
