import type { Agent } from "../../agent/agent.ts";
import { textOf } from "../../protocol/content.ts";
import type { Feature } from "../../session/feature.ts";
import { sideRequests } from "./side.ts";

function dropSuggestion(agent: Agent): void {
  agent.use(sideRequests).suggesting?.interrupt();
  agent.runtime.setStatus({ suggestion: null });
}

export const composerFeature: Feature = {
  mainOnly: true,
  requests: {
    promptHistory: async ({ runtime }) => runtime.use((await import("./history.ts")).promptHistory).list(),
    rememberPrompt: async ({ runtime, agent }, { text }) =>
      runtime.use((await import("./history.ts")).promptHistory).add(text, agent.redact(text)),
    completePath: async ({ runtime }, { query }) =>
      runtime.use((await import("./complete.ts")).pathCompleter).complete(query),
    async typing(session) {
      if (session.agent.settings.warm_cache) void (await import("./warm.ts")).warm(session);
    },
  },

  async beforePrompt(prompt, turn) {
    dropSuggestion(turn.agent);
    if (!prompt.automatic && textOf(prompt.content).includes("@"))
      await (await import("./attach.ts")).attach(prompt, turn);
  },

  beforeStep(turn) {
    const side = turn.agent.use(sideRequests);
    const model = turn.model ?? turn.agent.choice.model;
    if (model) side.warmed.add(model.spec);
    return side.handOver?.(turn);
  },

  async afterTurn({ outcome }, { agent }) {
    const wanted = agent.settings.prompt_suggestions && agent.runtime.config.launch.frontend === "tui";
    if (wanted && outcome === "completed") void (await import("./suggest.ts")).suggest(agent);
  },

  leave: ({ agent }) => dropSuggestion(agent),
};
