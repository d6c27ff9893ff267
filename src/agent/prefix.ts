import * as z from "zod";
import { estimateTokens } from "../platform/text.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { ToolSpec } from "../protocol/model.ts";
import type { Agent } from "./agent.ts";
import BARE_INSTRUCTIONS from "./bare-prompt.md" with { type: "text" };
import BASE_INSTRUCTIONS from "./system-prompt.md" with { type: "text" };
import type { Tool } from "./tool.ts";

/** The part of each request that comes before the messages. */
export interface Prefix {
  system: string;
  tools: readonly ToolSpec[];
  tokens: number;
  /** The same before redaction. */
  source: Pick<Prefix, "system" | "tools">;
}

const described = new WeakMap<Tool, { accepted: JsonObject; spec: ToolSpec }>();

/** The schema of all that a tool accepts, and what is advertised: that, less properties marked `unlisted`. */
export function describe(tool: Tool): { accepted: JsonObject; spec: ToolSpec } {
  let known = described.get(tool);
  if (!known) {
    const accepted = tool.parameters ?? parametersOf(tool);
    const listed = Object.entries(accepted.properties ?? {}).filter(([, property]) => !property?.unlisted);
    const parameters = { ...accepted, properties: Object.fromEntries(listed) };
    known = { accepted, spec: { name: tool.name, description: tool.description.trim(), parameters } };
    described.set(tool, known);
  }
  return known;
}

/** About what listing the tool adds to each request. */
export function toolTokens(tool: Tool): number {
  return estimateTokens(JSON.stringify(describe(tool).spec));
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
  const {
    bare,
    systemPrompt = bare ? BARE_INSTRUCTIONS : BASE_INSTRUCTIONS,
    appendSystemPrompt = "",
  } = agent.runtime.config.launch;
  const sections = agent.policies.reduce((all, policy) => policy.system?.(all, agent) ?? all, [systemPrompt]);
  const system = [...sections, appendSystemPrompt]
    .map((section) => section.trim())
    .filter(Boolean)
    .join("\n\n");
  const tools = agent
    .tools()
    .filter((tool) => tool.listed?.(agent) ?? true)
    .map((tool) => describe(tool).spec);
  const same =
    previous?.source.system === system &&
    previous.source.tools.length === tools.length &&
    previous.source.tools.every((tool, index) => tool === tools[index]);
  if (same) return previous;
  // Styles, agents' definitions and MCP servers put their text here.
  return {
    system: agent.redact(system),
    tools: tools.map((tool) => ({ ...tool, description: agent.redact(tool.description) })),
    tokens: estimateTokens(system + JSON.stringify(tools)),
    source: { system, tools },
  };
}
