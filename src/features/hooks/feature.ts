import type { Agent } from "../../agent/agent.ts";
import type { Feature } from "../../session/feature.ts";
import { hookSources } from "./added.ts";

let loaded: typeof import("./policy.ts") | undefined;

/** Without a hook, nothing is loaded and nothing is waited for. */
function hooked<Value>(
  agent: Agent,
  use: (policy: NonNullable<typeof loaded>) => Value | Promise<Value>,
): Promise<Value> | undefined {
  if (hookSources(agent).length === 0) return undefined;
  return (async () => {
    loaded ??= await import("./policy.ts");
    return use(loaded);
  })();
}

export const hooksFeature: Feature = {
  commands: async () => [(await import("./command.ts")).hooksCommand],

  enter: (session, arrival) => hooked(session.agent, (hooks) => hooks.enter(session, arrival)),
  leave: (session, reason) => hooked(session.agent, (hooks) => hooks.leave(session, reason)),
  reconfigure: (session) => hooked(session.agent, (hooks) => hooks.reconfigure(session)),

  beforePrompt: (prompt, turn) => hooked(turn.agent, (hooks) => hooks.beforePrompt(prompt, turn)),
  presenter: (turn) => loaded?.presenter(turn),
  beforeCall: (call, turn) => hooked(turn.agent, (hooks) => hooks.beforeCall(call, turn)),
  approve: (permission, turn) => hooked(turn.agent, (hooks) => hooks.approve(permission, turn)),
  beforeRun: (call) => loaded?.beforeRun(call),
  afterRun: (call, output, turn) => hooked(turn.agent, (hooks) => hooks.afterRun(call, output, turn)),
  afterCalls: (results, turn) => hooked(turn.agent, (hooks) => hooks.afterCalls(results, turn)),
  beforeStop: (_reply, turn) => hooked(turn.agent, (hooks) => hooks.beforeStop(turn)),
  afterTurn: (result, turn) => hooked(turn.agent, (hooks) => hooks.afterTurn(result, turn)),
  milestone: (milestone, agent) => hooked(agent, (hooks) => hooks.milestone(milestone, agent)),
};
