import { Denied } from "../../agent/policy.ts";
import { isReadOnly } from "../../protocol/call.ts";
import type { Feature } from "../../session/feature.ts";
import { current } from "./current.ts";

export const goalFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,

  presenter(turn) {
    if (turn.agent.runtime.use(current).proposing !== turn) return undefined;
    return async (text) => (await import("./proposal.ts")).splitProposal(text).prose;
  },
  beforeRequest: (_model, { agent }) => agent.runtime.use(current).checkLimits?.(),
  beforeCall({ access }, { agent }) {
    if (agent.runtime.use(current).proposing && !isReadOnly(access))
      throw new Denied("Nothing may be changed at this stage.", { fix: "Keep to reading, then give your JSON block." });
  },
  approve: (permission, { agent }) => agent.runtime.use(current).approve?.(permission),
  carryOver: (agent) => (agent.parent ? undefined : agent.runtime.use(current).brief?.()),
};
