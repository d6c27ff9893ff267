import type { Agent } from "../../agent/agent.ts";
import { perConfig } from "../../extensions/per-config.ts";
import { skillCatalog } from "../../extensions/skills/catalog.ts";
import { listingLines } from "../../extensions/skills/listing.ts";
import { relativePath } from "../../platform/paths.ts";

export const SKILL_TOOL = "Skill";
const LISTING = "skills";

export const modelSkills = perConfig((config) => {
  const only = config.launch.skills;
  return skillCatalog(config).items.filter(
    ({ forModel, name, aliases }) => forModel && (!only || [name, ...aliases].some((one) => only.includes(one))),
  );
});
const standingSkills = perConfig((config) => modelSkills(config).filter(({ globs }) => globs.length === 0));
const waitingSkills = perConfig((config) => modelSkills(config).filter(({ globs }) => globs.length > 0));
export const standingLines = perConfig((config) => listingLines(standingSkills(config)));

export function hasSkillTool(agent: Agent): boolean {
  return modelSkills(agent.runtime.config).length > 0 && agent.tools().some(({ name }) => name === SKILL_TOOL);
}

export function briefSkills(agent: Agent): void {
  const { config } = agent.runtime;
  const lines = hasSkillTool(agent) ? [...standingLines(config).values()] : [];
  if (lines.length === 0) {
    if (agent.context.reminded(LISTING)) agent.remind("The skills that were listed are no longer on offer.", LISTING);
    return;
  }
  const unlisted = standingSkills(config).length - lines.length;
  const more = unlisted > 0 ? `\n${unlisted} more are not listed: search for them.` : "";
  agent.remind(`Skills, for the ${SKILL_TOOL} tool:\n${lines.join("\n")}${more}`, LISTING);
}

/** Tells the model of the skills whose `paths` name a file that it has touched. */
export async function revealSkills(agent: Agent, path: string): Promise<void> {
  const { config } = agent.runtime;
  if (waitingSkills(config).length === 0 || !hasSkillTool(agent)) return;
  const { default: picomatch } = await import("picomatch");
  for (const { name, description, globs } of waitingSkills(config))
    if (picomatch.isMatch(relativePath(config.root, path), globs, { dot: true }))
      agent.remind(`A skill for the files that you are working on:\n- ${name}: ${description}`, `${LISTING}:${name}`);
}
