import type { Agent } from "../../agent/agent.ts";
import type { Turn } from "../../agent/turn.ts";
import { isReadOnly } from "../../protocol/call.ts";
import { textOf } from "../../protocol/content.ts";
import { typedText } from "../../protocol/entry.ts";
import type { Feature } from "../../session/feature.ts";
import { reviewStructured } from "./structured.ts";
import { checkIn, standsAlone, Watch, watching, watchOf } from "./watch.ts";

const AGREES = /^\W*(?:y|yes|yep|yeah|ok|okay|sure|go ahead|do it|please do|continue|go on)\b[^?]{0,40}$/i;
const started = new WeakMap<object, number>();

function lastAnswer({ context }: Agent): string {
  const reply = context.messages.findLast((message) => message.kind === "assistant");
  return reply ? textOf(reply.content) : "";
}

/** With verification on, its gate does all this and more. */
function review(turn: Turn): Promise<string | undefined> | undefined {
  const { agent } = turn;
  if (agent.parent || turn.ownChecks || agent.settings.guardrails.enabled || !watchOf(agent).active) return undefined;
  return import("./review.ts").then((guard) => guard.review(turn));
}

export const testGuardFeature: Feature = {
  beforePrompt(prompt, { agent }) {
    if (agent.parent) return;
    const state = agent.use(watching);
    const typed = prompt.automatic ? "" : typedText(prompt);
    const earlier = state.current.request;
    if (!prompt.midTurn) state.current = new Watch();
    if (prompt.midTurn || prompt.automatic) state.current.request = `${earlier}\n${typed}`.trim();
    else state.current.request = AGREES.test(typed) ? `${earlier}\n${lastAnswer(agent)}` : typed;
  },
  beforeRun(call) {
    if (call.tool.category === "shell") started.set(call, performance.now());
  },
  afterRun(call, { display }, { agent }) {
    if (isReadOnly(call.access) || agent.runtime.config.root !== agent.main.runtime.config.root) return;
    const watch = watchOf(agent);
    const [access] = call.access;
    const { checks } = agent.settings.guardrails;
    if (access?.kind !== "shell" || display?.exitCode === undefined || !checkIn(access.command, checks)) {
      watch.changes++;
      return;
    }
    const { command, cwd } = access;
    if (!standsAlone(command) && !checks.includes(command)) watch.changes++;
    if (display.data?.interrupted) return;
    const durationMs = Math.round(performance.now() - (started.get(call) ?? 0));
    const output = String(display.data?.stdout ?? "");
    watch.runs.push({
      command,
      cwd,
      exitCode: display.exitCode,
      output,
      durationMs,
      endedAt: Date.now(),
      at: watch.changes,
    });
  },
  afterCalls: (_results, turn) => reviewStructured(turn, review),
  beforeStop: (_reply, turn) => review(turn),
};
