import { currentModel } from "../../agent/attempt.ts";
import { compactionLimit } from "../../agent/compaction/room.ts";
import type { Command } from "../../session/command.ts";
import type { Session } from "../../session/session.ts";
import { monitors } from "../monitor/monitors.ts";

const idleCompaction: Command = {
  name: "idle-compaction",
  summary: "Compacts while the user is away",
  async run({ turn }) {
    const { compact } = await import("../../agent/compaction/compact.ts");
    const model = currentModel(turn);
    await compact(turn, { trigger: "auto", model, window: await model.window() });
  },
};

/** Compacts once whenever the session has sat idle long enough after a turn. It takes the floor, so a prompt waits. */
export function compactWhenIdle(session: Session): void {
  const { runtime } = session;
  let timer: Timer | undefined;
  runtime.events.subscribe(runtime.events.seq, (event) => {
    if (event.type === "turn-start" && timer) timer.refresh();
    if (event.type === "reset" || event.type === "closed") clearTimeout(timer);
    if (event.type !== "turn-end" || event.result.steps === 0) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = undefined;
      if (isWorthIt(session))
        void session.inbox.run({
          submission: { content: [] },
          invocation: { command: idleCompaction, args: "", words: [] },
        });
    }, runtime.config.settings.idle_compact_minutes * 60_000).unref();
  });
}

function isWorthIt({ agent, runtime }: Session): boolean {
  const { busy, context, agents } = runtime.status;
  if (!agent.settings.idle_compaction || busy || !context || runtime.interactions.open.length > 0) return false;
  if (agent.use(monitors).active.size > 0 || agents.some(({ state }) => state === "running" || state === "waiting"))
    return false;
  const least =
    Number(process.env.CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS) || context.window * agent.settings.idle_compact_percent;
  return agent.contextTokens() >= least && compactionLimit(agent, context.window) !== undefined;
}
