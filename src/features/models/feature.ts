import { openModel } from "../../models/open.ts";
import { configuredSpec } from "../../models/spec.ts";
import { textOf } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Feature } from "../../session/feature.ts";
import { restoreChoice, saveChoice, showChoice } from "./choice.ts";

export const modelsFeature: Feature = {
  start({ choice, runtime: { config } }) {
    const spec = configuredSpec(config);
    Object.assign(choice, { think: config.settings.think, effort: config.settings.effort });
    if (spec) choice.model = openModel(spec, config);
  },

  enter({ agent }, arrival) {
    if (arrival === "resume" || arrival === "fork") restoreChoice(agent);
    showChoice(agent);
  },

  beforePrompt(prompt, { agent }) {
    if (agent.choice.model) return saveChoice(agent);
    agent.emit({ type: "draft", text: textOf(prompt.content) });
    throw new Failure("No model is chosen.", { fix: "Pass one with --model, or run `chanto setup`." });
  },
};
