import { askApproval, headingOf } from "../../agent/pipeline.ts";
import { Denied } from "../../agent/policy.ts";
import { isReadOnly, MODES } from "../../protocol/call.ts";
import type { Feature } from "../../session/feature.ts";

export const permissionsFeature: Feature = {
  async authorize(call, access, turn) {
    const { agent } = turn;
    const { mode } = agent.runtime.status;
    if (mode === "bypassPermissions" || isReadOnly(access)) return;
    if (mode === "acceptEdits" && access.every(({ kind }) => kind === "read" || kind === "write")) return;
    const preview = await call.tool.preview?.(call.input, agent);
    const answer = await askApproval(turn, {
      kind: "permission",
      ...headingOf(agent, call),
      input: call.input,
      question: call.tool.category === "shell" ? "Run this command?" : "Make this change?",
      view: preview?.view ?? { kind: "text", text: call.label },
      amendable: preview?.amendable,
      reason: "Asking because no rule allows it.",
    });
    call.amended = answer.amended;
    if (answer.decision === "deny") throw new Denied(answer.feedback ?? "The call was not approved.");
  },
  requests: {
    setMode({ runtime }, { mode }) {
      runtime.setStatus({ mode });
      return mode;
    },
    cycleMode({ runtime }) {
      runtime.setStatus({ mode: MODES[(MODES.indexOf(runtime.status.mode) + 1) % 4] });
      return runtime.status.mode;
    },
  },
};
