import { openModel } from "../../models/open.ts";
import { configuredSpec } from "../../models/spec.ts";
import { textOf } from "../../protocol/content.ts";
import type { Feature } from "../../session/feature.ts";
import { reopenChoice, restoreChoice, saveChoice, showChoice } from "./choice.ts";

export const modelsFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,

  start({ agent, choice, runtime: { config } }) {
    const spec = configuredSpec(config);
    Object.assign(choice, { think: config.settings.think, effort: config.settings.effort });
    if (!spec?.model) return;
    choice.model = openModel(spec, config);
    // The server answers while the other features start. A resumed session may be on another one.
    if (!agent.context.messages.length) void choice.model.window();
  },

  async enter(session, arrival) {
    if (arrival === "resume" || arrival === "fork") restoreChoice(session.agent);
    if (!session.choice.model && arrival !== "clear") await (await import("./first-run.ts")).findModel(session);
    showChoice(session.agent);
  },

  reconfigure: ({ agent }) => reopenChoice(agent),

  async beforePrompt(prompt, { agent }) {
    if (agent.choice.model) return saveChoice(agent);
    agent.emit({ type: "draft", text: textOf(prompt.content) });
    throw await (await import("./first-run.ts")).noModel(agent.runtime.config);
  },
};
