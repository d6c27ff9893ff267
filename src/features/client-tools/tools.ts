import * as z from "zod";
import { namesOf, type Tool } from "../../agent/tool.ts";
import { oneLine } from "../../platform/text.ts";
import type { ClientTool } from "../../protocol/client-call.ts";
import { Failure } from "../../protocol/problem.ts";
import { compileSchema } from "../structured-output/validator.ts";

const LABEL_COLUMNS = 80;

/** Throws for a name that is taken, or a schema that is not one. */
export function toTools(given: ClientTool[], others: readonly Tool[]): Promise<Tool[]> {
  const taken = new Set(others.flatMap(namesOf).map((name) => name.toLowerCase()));
  for (const { name } of given) {
    if (taken.has(name.toLowerCase()) || name.startsWith("mcp__"))
      throw new Failure(`The tool name ${name} is taken.`, { fix: "Give your tool another." });
    taken.add(name.toLowerCase());
  }
  return Promise.all(given.map(toTool));
}

async function toTool({ name, description, parameters, readOnly }: ClientTool): Promise<Tool> {
  const faultsIn = await compileSchema(parameters, `The input schema of ${name}`);
  return {
    name,
    description,
    parameters,
    category: "other",
    exclusive: !readOnly,
    schema: z.record(z.string(), z.unknown()),
    label: (input) => oneLine(JSON.stringify(input), LABEL_COLUMNS),
    // The program decides for itself whether to run its tool, so only plan mode stands in the way.
    access: (_, { runtime }) =>
      !readOnly && runtime.status.mode === "plan" ? [{ kind: "external", claimsReadOnly: false }] : [],
    async run(input, { agent, callId, signal }) {
      const faults = faultsIn(input);
      if (faults) throw new Failure(`The input does not fit the schema of ${name}:\n${faults}`);
      const { content, isError } = await agent.runtime.callClient("tool", { callId, name, input }, signal);
      return { content: String(content), isError: isError === true };
    },
  };
}
