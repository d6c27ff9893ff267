import { basename } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import type { Milestone } from "../../agent/policy.ts";
import { combine } from "../../extensions/hooks/answer.ts";
import { MAIN_AGENT } from "../../protocol/event.ts";
import type { Arrival } from "../../session/feature.ts";
import type { Session } from "../../session/session.ts";
import { started } from "../../session/started.ts";
import { occasionOf } from "./call-events.ts";
import { fire, passContext } from "./fire.ts";
import { watchers } from "./watchers.ts";

const progress = (): { setUp?: boolean } => ({});

export async function enter({ agent, runtime }: Session, arrival: Arrival): Promise<void> {
  runtime.use(watchers).refresh();
  if (arrival === "rewind") return;
  const { setup } = runtime.config.launch;
  const state = runtime.use(progress);
  if (setup && !state.setUp) await agent.announce("Setup", { trigger: setup });
  state.setUp = true;
  await agent.announce("SessionStart", { source: arrival, model: agent.choice.model?.name });
}

export async function leave({ agent, runtime }: Session, reason: Arrival | "exit"): Promise<void> {
  if (reason === "rewind") return;
  const exit = runtime.config.launch.frontend === "print" ? "other" : "prompt_input_exit";
  await fire(agent, "SessionEnd", { reason: { exit, clear: "clear", resume: "resume" }[reason as string] ?? "other" });
}

export function reconfigure({ runtime }: Session): void {
  runtime.use(watchers).refresh();
}

/** Any milestone that is named like an event runs that event's hooks. */
export async function milestone({ name, data, signal, reply }: Milestone, agent: Agent): Promise<string | undefined> {
  const { runtime } = agent;
  const { session } = runtime.use(started);
  // An announcer that gives no signal must still not hold up an interrupt or an exit.
  const turn = session?.inbox.turn?.signal;
  const occasion = {
    signal: AbortSignal.any([signal ?? turn, session?.runtime.closing.signal].filter((one) => one !== undefined)),
    subjects: name === "FileChanged" ? [basename(String(data.file_path))] : undefined,
    ...occasionOf(agent, data.tool_use_id),
  };
  const answers = await fire(agent, name, data, occasion);
  const answer = combine(answers);
  const { watchPaths } = answer.specific;
  if (Array.isArray(watchPaths)) runtime.use(watchers).refresh(watchPaths.map(String));
  if (reply && answers.length > 0) Object.assign(reply, answer.specific, { hooked: true, context: answer.context });
  else passContext(agent, name, answer);

  if (name === "PostCompact" && agent.id === MAIN_AGENT)
    await agent.announce("SessionStart", { source: "compact", model: agent.choice.model?.name }, { signal });
  const objection = answer.block ?? answer.stop;
  return objection && agent.redact(objection);
}
