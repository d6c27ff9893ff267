import * as z from "zod";
import type { Agent } from "../../agent/agent.ts";
import { defineTool } from "../../agent/tool.ts";
import { skillCatalog } from "../../extensions/skills/catalog.ts";
import { searchSkills } from "../../extensions/skills/listing.ts";
import type { Skill } from "../../extensions/skills/skill.ts";
import { Failure } from "../../protocol/problem.ts";
import { modelSkills, SKILL_TOOL } from "./offer.ts";

const MOST_MATCHES = 8;

function find(name: string, { runtime }: Agent): Skill | undefined {
  return skillCatalog(runtime.config).find(name.trim().replace(/^\//, ""));
}

export const skillTool = defineTool({
  name: SKILL_TOOL,
  description: "Load a skill's instructions. When a listed skill fits the task, load it first and follow it.",
  category: "other",
  exclusive: true,
  schema: z.object({
    skill: z.string().min(1).describe("Its name, or keywords to search for one"),
    args: z.string().optional(),
  }),
  // Rules match the label, so an alias must not get round them.
  label: ({ skill }, agent) => find(skill, agent)?.name ?? skill,
  access({ skill: name }, agent) {
    const skill = find(name, agent);
    // The model may read any skill, but not grant itself what one allows.
    const grants = skill && (skill.allowedTools.length > 0 || skill.hooks);
    return grants ? [{ kind: "external", claimsReadOnly: true, rule: `${SKILL_TOOL}(${skill.name})` }] : [];
  },
  async run({ skill: name, args = "" }, { agent, turn }) {
    const skill = find(name, agent);
    const offered = modelSkills(agent.runtime.config);
    if (skill && offered.includes(skill)) return (await import("./use.ts")).runAsTool(skill, args, turn);
    if (skill) throw new Failure(`Only the user can run ${skill.name}.`);
    const matches = searchSkills(offered, name).slice(0, MOST_MATCHES);
    if (matches.length === 0) throw new Failure(`There is no skill named ${name}.`);
    const lines = matches.map((one) => `- ${one.name}: ${one.description}`);
    return { content: `There is no skill named ${name}. These match:\n${lines.join("\n")}` };
  },
});
