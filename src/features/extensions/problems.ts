import type { Config } from "../../config/config.ts";
import { agentCatalog } from "../../extensions/agents/definitions.ts";
import { styleCatalog } from "../../extensions/output-styles.ts";
import { pluginCatalog } from "../../extensions/plugins/enabled.ts";
import { skillCatalog } from "../../extensions/skills/catalog.ts";
import { plural } from "../../platform/text.ts";

/** A line for each thing that could not be loaded. */
export function loadingProblems(config: Config): string[] {
  const style = config.settings.output_style;
  const unknownStyle = style && !config.launch.bare && !styleCatalog(config).find(style);
  return [
    ...[pluginCatalog, skillCatalog, agentCatalog, styleCatalog].flatMap((catalog) => catalog(config).problems),
    ...(unknownStyle
      ? [`There is no output style "${style}", so the default is in use. /output-style lists them.`]
      : []),
  ];
}

/** "2 skills, 1 command, 0 agents, …" */
export function inventory(config: Config): string {
  const skills = skillCatalog(config).items;
  return [
    plural(skills.filter(({ kind }) => kind === "skills").length, "skill"),
    plural(skills.filter(({ kind }) => kind === "commands").length, "command"),
    plural(agentCatalog(config).items.length, "agent"),
    plural(styleCatalog(config).items.filter(({ scope }) => scope !== "built-in").length, "output style"),
    plural(pluginCatalog(config).items.length, "plugin"),
  ].join(", ");
}
