import type { Runtime } from "../../agent/runtime.ts";
import type { Feature } from "../../session/feature.ts";
import { backgroundJobs } from "../../tools/shell/jobs.ts";
import type { Shells } from "../../tools/shell/shells.ts";

/** Long enough for the first request to have left. */
const SNAPSHOT_DELAY_MS = 15;

async function loadShells(runtime: Runtime): Promise<Shells> {
  return runtime.use((await import("../../tools/shell/shells.ts")).shells);
}

/** Takes the login shell's snapshot while the model thinks. */
function earlySnapshot(runtime: Runtime): AsyncDisposable {
  // A shell that cannot be found is reported by the first command.
  const timer = setTimeout(async () => (await loadShells(runtime)).snapshot().catch(() => {}), SNAPSHOT_DELAY_MS);
  return { [Symbol.asyncDispose]: async () => clearTimeout(timer) };
}

export const shellFeature: Feature = {
  async commands() {
    const { bashesCommand, shellCommand } = await import("./commands.ts");
    return [bashesCommand, shellCommand];
  },
  beforeStep({ agent }) {
    if (agent.tools().some(({ name }) => name === "Bash")) agent.runtime.use(earlySnapshot);
    const jobs = agent.runtime.use(backgroundJobs);
    for (const { id, label, outcome } of jobs.unreported)
      agent.remind(`Background job ${id} (${label}) has ended: ${outcome}. BashOutput has its remaining output.`);
    jobs.unreported.clear();
  },
  requests: {
    backgroundCommands({ runtime }) {
      runtime.use(backgroundJobs).moveForeground();
    },
    stopJob: ({ runtime }, { id }) => runtime.use(backgroundJobs).get(id).kill(),
  },
};
