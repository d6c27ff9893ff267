import { oneLine } from "../../platform/text.ts";
import type { Skill } from "./skill.ts";

const BUDGET_BYTES = 10_000;
/** The room for each description, tried in turn until the listing fits. */
const DESCRIPTION_COLUMNS = [1024, 500, 250, 160, 100, 60, 40, 20];

/** Each skill's line in what the model is sent. If even the names alone are too many, the last have none. */
export function listingLines(skills: readonly Skill[]): Map<Skill, string> {
  for (const columns of DESCRIPTION_COLUMNS) {
    const lines = withinBudget(skills, ({ name, description }) => `- ${name}: ${oneLine(description, columns)}`);
    if (lines.size === skills.length) return lines;
  }
  return withinBudget(skills, ({ name }) => `- ${name}`);
}

function withinBudget(skills: readonly Skill[], lineOf: (skill: Skill) => string): Map<Skill, string> {
  const lines = new Map<Skill, string>();
  let size = 0;
  for (const skill of skills) {
    const line = lineOf(skill);
    size += Buffer.byteLength(line) + 1;
    if (size > BUDGET_BYTES) break;
    lines.set(skill, line);
  }
  return lines;
}

/** The skills whose names and descriptions hold the most of these words. */
export function searchSkills(skills: readonly Skill[], query: string): Skill[] {
  const words = query.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  return skills
    .map((skill) => {
      const text = `${skill.name} ${skill.description}`.toLowerCase();
      return { skill, score: words.filter((word) => text.includes(word)).length };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ skill }) => skill);
}
