import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import type { Policy } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import type { AgentDefinition } from "../../extensions/agents/definition.ts";
import { skillCatalog } from "../../extensions/skills/catalog.ts";
import { canonicalPath } from "../../platform/disk.ts";
import { readText } from "../../platform/input.ts";
import { chantoHome } from "../../platform/paths.ts";
import { clipMiddle } from "../../platform/text.ts";
import { textOf } from "../../protocol/content.ts";
import { addHooks } from "../hooks/added.ts";

const MEMORY_BYTES = 8000;

/** Gives the agent that `isOwner` picks what its definition brings along: hooks, skills, MCP servers and notes. */
export function equip(definition: AgentDefinition, isOwner: (agent: Agent) => boolean): Policy {
  const equipped = new WeakSet<Agent>();
  return {
    async beforePrompt(_prompt, turn) {
      const { agent } = turn;
      if (!isOwner(agent) || equipped.has(agent)) return;
      equipped.add(agent);
      if (definition.hooks) addHooks(agent, definition.hooks, { origin: definition.path ?? "--agents" });
      for (const name of definition.skills) await loadSkill(name, turn);
      if (definition.mcpServers.length > 0)
        await (await import("../mcp/agent-servers.ts")).connectAgentServers(agent, definition.mcpServers, turn.signal);
      if (definition.memory) await loadNotes(definition, agent);
    },
  };
}

async function loadSkill(name: string, turn: Turn): Promise<void> {
  const { agent } = turn;
  const skill = skillCatalog(agent.runtime.config).find(name);
  if (!skill)
    return agent.runtime.notify("warning", `The agent's definition names a skill that does not exist: ${name}.`);
  const { expand } = await import("../skills/expand.ts");
  agent.remind(
    `The skill ${name}:\n\n${textOf(await expand({ skill, args: "", by: "model" }, turn))}`,
    `skill:${name}`,
  );
}

async function loadNotes({ name, memory }: AgentDefinition, agent: Agent): Promise<void> {
  const project = join(agent.main.runtime.config.root, ".claude");
  const folder =
    memory === "user"
      ? join(chantoHome(), "agent-memory")
      : join(project, memory === "local" ? "agent-memory-local" : "agent-memory");
  const path = join(folder, name.replace(/[^\w-]/g, "-"), "MEMORY.md");
  const readable = existsSync(path) && (memory === "user" || !agent.hides(canonicalPath(path)));
  const notes = readable ? `So far:\n\n${clipMiddle(readText(path), MEMORY_BYTES)}` : "It is empty.";
  agent.remind(`Keep what is worth knowing next time in ${path}. ${notes}`, "agent-memory");
}
