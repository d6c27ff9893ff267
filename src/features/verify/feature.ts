import type { Turn } from "../../agent/turn.ts";
import { claimsVerdict, notVerified } from "../../protocol/verdict.ts";
import type { Feature } from "../../session/feature.ts";
import { reviewStructured } from "../test-guard/structured.ts";

/** A plan changes nothing, so there is nothing to verify. */
function isOn({ agent, ownChecks }: Turn): boolean {
  return agent.settings.guardrails.enabled && !ownChecks && agent.runtime.status.mode !== "plan";
}

function gate(turn: Turn): Promise<string | undefined> | undefined {
  return isOn(turn) ? import("./gate.ts").then(({ gateOf }) => gateOf(turn.agent).review(turn)) : undefined;
}

export const verifyFeature: Feature = {
  mainOnly: true,
  commands: async () => [(await import("./command.ts")).verifyCommand],

  // A verdict is about the answer that it followed.
  beforeStep(turn) {
    turn.verdict = undefined;
  },
  afterCalls: (_results, turn) => reviewStructured(turn, gate),
  beforeStop: (_reply, turn) => gate(turn),
  afterTurn(result, turn) {
    if (isOn(turn) && result.steps > 0) result.verdict ??= notVerified("the turn ended before the checks did");
    if (!result.verdict && !turn.ownChecks && claimsVerdict(result.text))
      turn.agent.runtime.notify(
        "info",
        'That "Verified" is the model\'s own claim. To have Chanto check, use --verify or /verify on.',
      );
  },
};
