import * as z from "zod";
import { nearestName } from "../platform/suggest.ts";
import type { Access } from "../protocol/call.ts";
import type { CallBlock } from "../protocol/content.ts";
import type { JsonObject } from "../protocol/json.ts";
import { Failure } from "../protocol/problem.ts";
import type { Agent } from "./agent.ts";
import { coerceFields } from "./coerce.ts";
import type { Call } from "./policy.ts";
import { describe } from "./prefix.ts";
import { namesOf, type Tool } from "./tool.ts";

export function findTool(agent: Agent, name: string): Tool | undefined {
  const tools = agent.tools();
  const wanted = name.toLowerCase();
  return (
    tools.find((tool) => tool.name === name) ??
    tools.find((tool) => namesOf(tool).some((known) => known.toLowerCase() === wanted))
  );
}

/** Finds a call's tool and validates its input. Throws a `Failure` that tells the model how to do better. */
export async function prepareCall(agent: Agent, block: CallBlock): Promise<Call> {
  const tool = findTool(agent, block.name);
  if (!tool) {
    const names = agent.prefix().tools.map(({ name }) => name);
    const near = nearestName(block.name, names);
    throw new Failure(`There is no tool named ${block.name}.`, {
      fix: near ? `Use ${near}.` : `The tools are: ${names.join(", ") || "none"}.`,
    });
  }
  if (block.malformed) {
    throw new Failure(`The call was not run: ${block.malformed}`, {
      fix: "Send it again as complete JSON. If it was long, split the work into smaller calls.",
    });
  }
  const call = {
    id: block.id,
    tool,
    input: block.input,
    access: [] as Access[],
    label: "",
    async revise(input: JsonObject): Promise<void> {
      call.input = validate(tool, input);
      call.label = tool.label(call.input, agent);
      call.access = await tool.access(call.input, agent);
    },
  };
  await call.revise(block.input);
  return call;
}

function validate(tool: Tool, input: JsonObject): JsonObject {
  const parsed = tool.schema.safeParse(tool.exact ? input : coerceFields(input, describe(tool).accepted));
  if (parsed.success) return parsed.data;
  throw new Failure(`The arguments for ${tool.name} are not valid:\n${z.prettifyError(parsed.error)}`, {
    fix: "Correct them and call it again.",
  });
}
