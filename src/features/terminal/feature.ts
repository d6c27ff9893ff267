import type { Feature } from "../../session/feature.ts";
import type { Session } from "../../session/session.ts";

/** No machine idles into sleep sooner, so a short run in print mode never pays for keeping it awake. */
const PRINT_AWAKE_AFTER_MS = 30_000;

function isInteractive({ runtime }: Session): boolean {
  return runtime.config.launch.frontend !== "print";
}

async function keepAwake(session: Session): Promise<void> {
  const { holdAwake } = await import("./awake.ts");
  if (!session.runtime.closing.signal.aborted) holdAwake(session.runtime);
}

export const terminalFeature: Feature = {
  mainOnly: true,
  commands: async () => (await import("./commands.ts")).TERMINAL_COMMANDS,
  requests: {
    terminalSettings: async ({ runtime }) => runtime.use((await import("./preferences.ts")).preferences).settings(),
  },
  async start(session) {
    const { runtime } = session;
    if (!isInteractive(session)) {
      setTimeout(keepAwake, PRINT_AWAKE_AFTER_MS, session).unref();
      return;
    }
    await keepAwake(session);
    runtime.use((await import("./preferences.ts")).preferences).warn();
    if (runtime.config.launch.frontend !== "tui") return;
    runtime.use((await import("./repository.ts")).repository).follow();
    (await import("./status-line.ts")).followStatusLine(session);
  },
  async afterTurn(_, { agent: { runtime } }) {
    if (runtime.config.launch.frontend === "tui") runtime.use((await import("./repository.ts")).repository).refresh();
  },
  async reconfigure(session) {
    const { runtime } = session;
    if (!isInteractive(session)) return;
    await runtime.use((await import("./preferences.ts")).preferences).announce();
    if (runtime.config.launch.frontend === "tui") runtime.use((await import("./repository.ts")).repository).follow();
  },
};
