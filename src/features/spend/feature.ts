import type { Agent } from "../../agent/agent.ts";
import type { Feature } from "../../session/feature.ts";
import { taskTool } from "../subagents/task-tool.ts";
import { limitsOf, purse, sessionSpend } from "./purse.ts";

const hasBudget = ({ settings }: Agent): boolean => Object.values(limitsOf(settings)).some(Boolean);

/** Local models are free, so nothing is said of them. */
function wantsNotices({ settings, runtime }: Agent): boolean {
  const { costUsd, priceUnknown } = sessionSpend(runtime);
  return settings.spend.notices && (costUsd > 0 || priceUnknown);
}

export const spendFeature: Feature = {
  start(session) {
    session.runtime.use(purse).store = session.store;
  },
  beforePrompt(_prompt, { agent }) {
    if (!agent.parent) agent.runtime.use(purse).refused = false;
  },
  beforeRequest: (_model, turn) =>
    hasBudget(turn.agent) ? import("./budget.ts").then((it) => it.checkBudgets(turn)) : undefined,
  beforeRun: (call, turn) =>
    call.tool === taskTool ? import("./fan-out.ts").then((it) => it.guardTask(call, turn)) : undefined,
  afterCalls: (results, { agent }) =>
    wantsNotices(agent) ? import("./notices.ts").then((it) => it.watchStep(results, agent)) : undefined,
  async afterTurn({ outcome, steps }, { agent }) {
    if (agent.parent && outcome === "completed") agent.runtime.use(purse).agentSteps.push(steps);
    if (hasBudget(agent)) (await import("./budget.ts")).noteBudgets(agent.main);
  },
};
