import type { Runtime } from "../../agent/runtime.ts";
import { MAIN_AGENT } from "../../protocol/event.ts";
import type { Feature } from "../../session/feature.ts";
import type { StructuredOutput } from "./output.ts";

const wanted = (): { output?: StructuredOutput } => ({});

function outputFor({ id, runtime }: { id: string; runtime: Runtime }): StructuredOutput | undefined {
  return id === MAIN_AGENT ? runtime.use(wanted).output : undefined;
}

/** `--json-schema`. */
export const structuredOutputFeature: Feature = {
  async start({ runtime }) {
    const { jsonSchema } = runtime.config.launch;
    if (jsonSchema) runtime.use(wanted).output = await (await import("./output.ts")).structuredOutput(jsonSchema);
  },
  tools(tools, agent) {
    const output = outputFor(agent);
    return output ? [...tools, output.tool] : tools;
  },
  afterCalls: (_results, turn) => outputFor(turn.agent)?.checkTries(turn),
  beforeStop: (_reply, turn) => outputFor(turn.agent)?.insist(turn),
};
