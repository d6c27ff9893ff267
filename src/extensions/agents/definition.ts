import { MODES, type Mode } from "../../protocol/call.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { EFFORTS, type Effort } from "../../protocol/model.ts";
import { Failure } from "../../protocol/problem.ts";
import { Fields } from "../fields.ts";
import type { Plugin } from "../plugins/plugin.ts";

export interface AgentDefinition {
  name: string;
  description: string;
  /** Its system prompt. */
  prompt: string;
  scope: "flag" | "project" | "user" | "plugin" | "built-in";
  path?: string;
  plugin?: Plugin;
  /** Names or rules, such as `Bash(git *)`. Absent means every tool. */
  tools?: string[];
  disallowedTools: string[];
  /** A spec or a family alias. Absent means the parent's. */
  model?: string;
  effort?: Effort;
  /** Bypass cannot be asked for. */
  permissionMode?: Exclude<Mode, "bypassPermissions">;
  maxTurns?: number;
  /** Names of skills to load into its context. */
  skills: string[];
  /** Each is a configured server's name, or `{ name: config }`. Not yet checked. */
  mcpServers: unknown[];
  /** By event, in Claude Code's form. Not yet checked. */
  hooks?: JsonObject;
  memory?: "user" | "project" | "local";
  background?: boolean;
  isolation?: "worktree";
  color?: string;
  omitClaudeMd?: boolean;
  initialPrompt?: string;
}

const MAX_SKILLS = 32;
const TOOL_RULE = /^[\w*:.-]+(\(.*\))?$/s;

/** Throws a `Failure` that names the first wrong field. */
export function toDefinition(
  given: JsonObject,
  known: Pick<AgentDefinition, "name" | "prompt" | "scope" | "path" | "plugin">,
): AgentDefinition {
  const fields = new Fields(given);
  const skills = fields.words("skills") ?? [];
  if (skills.length > MAX_SKILLS) throw new Failure(`it names over ${MAX_SKILLS} skills`);
  const tools = toolRules(fields, "tools");
  const disallowedTools = toolRules(fields, "disallowedTools");
  const mode = fields.oneOf("permissionMode", [...MODES, "manual"]);
  return {
    ...known,
    description: fields.required("description"),
    // A limit that cannot be understood must not turn into no limit.
    tools: tools === null || disallowedTools === null ? [] : tools?.includes("*") ? undefined : tools,
    disallowedTools: disallowedTools ?? [],
    model: fields.model(),
    effort: fields.oneOf("effort", EFFORTS),
    maxTurns: fields.count("maxTurns"),
    skills,
    memory: fields.oneOf("memory", ["user", "project", "local"]),
    background: fields.flag("background"),
    isolation: fields.oneOf("isolation", ["worktree"]),
    color: fields.text("color"),
    omitClaudeMd: fields.flag("omitClaudeMd"),
    initialPrompt: fields.text("initialPrompt"),
    // What a plugin runs is confirmed when it is installed, so its agents add nothing to that.
    ...(known.plugin
      ? { mcpServers: [] }
      : {
          permissionMode: mode === "bypassPermissions" ? undefined : mode === "manual" ? "default" : mode,
          mcpServers: [fields.raw("mcpServers") ?? []].flat(),
          hooks: fields.table("hooks"),
        }),
  };
}

/** Null if they cannot be understood. */
function toolRules(fields: Fields, key: string): string[] | undefined | null {
  try {
    const rules = fields.words(key);
    return rules?.some((rule) => !TOOL_RULE.test(rule)) ? null : rules;
  } catch {
    return null;
  }
}

/** One entry of `--agents`. */
export function flagDefinition(name: string, given: JsonObject): AgentDefinition {
  return toDefinition(given, { name, prompt: new Fields(given).required("prompt"), scope: "flag" });
}
