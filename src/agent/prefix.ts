import { z } from "zod";
import { estimateTokens } from "../platform/text.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { ToolSpec } from "../protocol/model.ts";
import type { Agent } from "./agent.ts";
import BASE_INSTRUCTIONS from "./system-prompt.md" with { type: "text" };
import type { Tool } from "./tool.ts";

/** The part of each request that comes before the messages. */
export interface Prefix {
  system: string;
  tools: readonly ToolSpec[];
  tokens: number;
}

const specs = new WeakMap<Tool, ToolSpec>();

export function specOf(tool: Tool): ToolSpec {
  let spec = specs.get(tool);
  if (!spec) {
    spec = { name: tool.name, description: tool.description.trim(), parameters: tool.parameters ?? parametersOf(tool) };
    specs.set(tool, spec);
  }
  return spec;
}

function parametersOf(tool: Tool): JsonObject {
  const { $schema: _, ...parameters } = z.toJSONSchema(tool.schema, {
    io: "input",
    // zod bounds every integer, which costs tokens and tells a model nothing.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return parameters;
}

/** Returns `previous` itself when nothing has changed, so that wires can reuse its serialized form. */
export function buildPrefix(agent: Agent, previous?: Prefix): Prefix {
  const { systemPrompt = BASE_INSTRUCTIONS, appendSystemPrompt = "" } = agent.runtime.config.launch;
  const sections = agent.policies.reduce((all, policy) => policy.system?.(all, agent) ?? all, [systemPrompt]);
  const system = [...sections, appendSystemPrompt]
    .map((section) => section.trim())
    .filter(Boolean)
    .join("\n\n");
  const tools = agent
    .tools()
    .filter((tool) => tool.listed?.(agent) ?? true)
    .map(specOf);
  const same =
    previous?.system === system &&
    previous.tools.length === tools.length &&
    previous.tools.every((tool, index) => tool === tools[index]);
  return same ? previous : { system, tools, tokens: estimateTokens(system + JSON.stringify(tools)) };
}
