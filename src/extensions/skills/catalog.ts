import { Catalog } from "../catalog.ts";
import { originsOf } from "../origins.ts";
import { perConfig } from "../per-config.ts";
import { readSkill, type Skill } from "./skill.ts";

/** A skill beats a command of the same name, and otherwise the nearest wins. */
export const skillCatalog = perConfig((config): Catalog<Skill> => {
  const catalog = new Catalog<Skill>();
  for (const kind of ["skills", "commands"] as const)
    for (const origin of originsOf(kind, config)) catalog.add(origin.path, () => readSkill(kind, origin));
  return catalog;
});
