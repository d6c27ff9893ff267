import type { Feature } from "../../session/feature.ts";
import type { StructuredOutput } from "./output.ts";

const wanted = (): { output?: StructuredOutput } => ({});

/** `--json-schema`. */
export const structuredOutputFeature: Feature = {
  mainOnly: true,
  async start({ runtime }) {
    const { jsonSchema } = runtime.config.launch;
    if (jsonSchema) runtime.use(wanted).output = await (await import("./output.ts")).structuredOutput(jsonSchema);
  },
  tools(tools, { runtime }) {
    const { output } = runtime.use(wanted);
    return output ? [...tools, output.tool] : tools;
  },
  afterCalls: (_results, turn) => turn.agent.runtime.use(wanted).output?.checkTries(turn),
  beforeStop: (_reply, turn) => turn.agent.runtime.use(wanted).output?.insist(turn),
};
