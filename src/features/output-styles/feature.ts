import { MAIN_AGENT } from "../../protocol/event.ts";
import type { Feature } from "../../session/feature.ts";
import { currentStyle } from "./choice.ts";

export const outputStylesFeature: Feature = {
  commands: async () => [(await import("./command.ts")).outputStyleCommand],

  system(sections, agent) {
    const style = agent.id === MAIN_AGENT ? currentStyle(agent) : undefined;
    if (!style?.prompt) return sections;
    const standing = style.keepsCoding
      ? "Where it differs from the above on how to answer, follow it."
      : "It sets your role: the above on writing code and on answering applies only where this calls for it.";
    return [...sections, `The user chose the output style "${style.name}". ${standing}\n\n${style.prompt}`];
  },
};
