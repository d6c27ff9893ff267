import { toolTokens } from "../../agent/prefix.ts";
import { agentDefinitions } from "../../extensions/agents/definitions.ts";
import { sourceLabel } from "../../extensions/origins.ts";
import { skillCatalog } from "../../extensions/skills/catalog.ts";
import type { Skill } from "../../extensions/skills/skill.ts";
import { estimateTokens, oneLine } from "../../platform/text.ts";
import type { Command } from "../../session/command.ts";
import type { Cost } from "../../session/feature.ts";
import { tokenCount } from "../../view/format.ts";
import { hasSkillTool, standingLines } from "../skills/offer.ts";

export const DESCRIPTION_COLUMNS = 100;

function skillRow(skill: Skill): string[] {
  const notes = [!skill.forModel && "only you run it", !skill.trusted && "text only"].filter(Boolean);
  return [
    skill.forUser ? `/${skill.name}` : skill.name,
    [sourceLabel(skill), ...notes].join(" · "),
    oneLine(skill.description, DESCRIPTION_COLUMNS),
  ];
}

export const skillsCommand: Command = {
  name: "skills",
  summary: "List your skills and custom commands",
  duringTurn: true,
  run({ agent, show }) {
    const skills = skillCatalog(agent.runtime.config).items.sort((a, b) => a.name.localeCompare(b.name));
    if (skills.length === 0) return show("No skills or custom commands. /customize helps you write one.");
    show({ kind: "table", columns: ["Skill", "From", "Description"], rows: skills.map(skillRow) });
  },
};

export const toolsCommand: Command = {
  name: "tools",
  summary: "List the tools that the model can call",
  duringTurn: true,
  run({ agent, show }) {
    const rows = agent
      .tools()
      .map((tool) => [
        tool.name,
        (tool.listed?.(agent) ?? true) ? tokenCount(toolTokens(tool)) : "unlisted",
        oneLine(tool.description.trim().split(/(?<=\.)\s/)[0] ?? "", DESCRIPTION_COLUMNS),
      ]);
    show(rows.length > 0 ? { kind: "table", columns: ["Tool", "Tokens", "Description"], rows } : "No tools.");
  },
};

export const skillDoctorCommand: Command = {
  name: "skill-doctor",
  summary: "Show what each skill, agent and MCP server costs in tokens; also /context skills",
  duringTurn: true,
  async run({ session, agent, show }) {
    const { config } = agent.runtime;
    const lines = hasSkillTool(agent) ? standingLines(config) : undefined;
    const costs: Cost[] = [
      ...skillCatalog(config).items.map((skill) => ({
        name: skill.name,
        kind: skill.kind === "skills" ? "skill" : "command",
        listing: estimateTokens(lines?.get(skill) ?? ""),
        full: estimateTokens(skill.body),
      })),
      ...agentDefinitions(config).map(({ name, description, prompt }) => ({
        name,
        kind: "agent",
        listing: estimateTokens(`- ${name}: ${description}`),
        full: estimateTokens(prompt),
      })),
      ...(await Promise.all(session.features.map((feature) => feature.costs?.(session) ?? []))).flat(),
    ];
    if (costs.length === 0) return show("No skills, agents or MCP servers are loaded.");
    const total = costs.reduce((sum, { listing }) => sum + listing, 0);
    show({
      kind: "table",
      title: `About ${tokenCount(total)} tokens of listings go with every request`,
      columns: ["Name", "Kind", "Listing", "Once used"],
      rows: costs
        .sort((a, b) => b.listing - a.listing || b.full - a.full)
        .map(({ name, kind, listing, full }) => [name, kind, tokenCount(listing), tokenCount(full)]),
    });
  },
};
