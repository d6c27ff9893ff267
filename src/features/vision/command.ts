import { VISION_MODES } from "../../config/schema/models.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { chosenModel } from "../models/choice.ts";

export const visionCommand: Command = {
  name: "vision",
  args: `[${VISION_MODES.join("|")}]`,
  summary: "Show or set whether the model is sent images in this session",
  duringTurn: (args) => args === "",
  async run({ session, args, show }) {
    const { runtime } = session;
    const wanted = VISION_MODES.find((mode) => mode === args.toLowerCase());
    if (args && !wanted) throw new Failure(`"${args}" is not a choice.`, { fix: "Use auto, on or off." });
    if (wanted) await session.reconfigure({ overrides: { ...runtime.config.launch.overrides, vision: wanted } });

    const { vision } = runtime.config.settings;
    const model = chosenModel(session.agent);
    const sent = (await model?.seesImages()) ? "images" : "a note in place of each image";
    const keep = wanted ? ` To keep it: /config vision ${vision}` : "";
    show(`Vision is ${vision}${model ? `: ${model.name} is sent ${sent}` : ""}.${keep}`);
  },
};
