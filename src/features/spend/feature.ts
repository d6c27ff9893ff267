import type { Feature } from "../../session/feature.ts";

export const spendFeature: Feature = {
  beforeRequest(model, turn) {
    const { session_usd, max_cost_usd } = turn.agent.settings.spend;
    if (session_usd ?? max_cost_usd) return import("./budget.ts").then((it) => it.checkBudgets(model, turn));
    return undefined;
  },
};
