import type { Call } from "../../agent/policy.ts";
import { realPath } from "../../permissions/paths.ts";
import { oneLine } from "../../platform/text.ts";
import { writtenPaths } from "../../protocol/call.ts";
import { shownText } from "../../protocol/entry.ts";
import type { Feature } from "../../session/feature.ts";
import { presence } from "./presence.ts";

const PROMPT_COLUMNS = 200;

function writtenBy({ access }: Call): string[] {
  return writtenPaths(access).map((path) => realPath(path));
}

export const presenceFeature: Feature = {
  commands: async () => [(await import("./peers.ts")).peersCommand],
  enter: ({ runtime }) => runtime.use(presence).publishSoon(""),
  reconfigure: ({ runtime }) => runtime.use(presence).publishSoon(),

  async brief(agent) {
    if (!agent.parent && (agent.runtime.use(presence).others().length > 0 || agent.context.reminded("peers")))
      (await import("./peers.ts")).remindOfPeers(agent);
  },
  beforePrompt(prompt, { agent }) {
    const task = prompt.automatic ? undefined : oneLine(agent.redact(shownText(prompt)), PROMPT_COLUMNS);
    agent.runtime.use(presence).publishSoon(task);
  },
  async beforeCall(call, { agent }) {
    const paths = writtenBy(call);
    if (paths.length > 0 && agent.runtime.use(presence).others().length > 0)
      (await import("./peers.ts")).guardEdits(agent, paths);
  },
  afterRun(call, { isError }, { agent }) {
    const paths = isError ? [] : writtenBy(call);
    if (paths.length > 0) agent.runtime.use(presence).edited(paths);
  },
  afterTurn: (_result, { agent }) => agent.runtime.use(presence).publishSoon(),
};
