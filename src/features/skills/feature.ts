import type { Agent } from "../../agent/agent.ts";
import { isChosen } from "../../agent/tool.ts";
import { skillCatalog } from "../../extensions/skills/catalog.ts";
import type { Feature } from "../../session/feature.ts";
import { briefSkills, modelSkills, revealSkills } from "./offer.ts";
import { skillTool } from "./tool.ts";

function offersSkills({ runtime: { config } }: Agent): boolean {
  const { launch } = config;
  return (isChosen(skillTool, launch) ?? !launch.bare) && modelSkills(config).length > 0;
}

export const skillsFeature: Feature = {
  commands: async () => (await import("./bundled/commands.ts")).commands,
  discoverCommands: async ({ runtime }) =>
    skillCatalog(runtime.config)
      .items.filter(({ forUser }) => forUser)
      .map((skill) => ({
        name: skill.name,
        aliases: skill.aliases,
        args: skill.argumentHint,
        summary: skill.description,
        run: async (context) => (await import("./use.ts")).runAsCommand(skill, context),
      })),

  tools: (tools, agent) => (offersSkills(agent) ? [...tools, skillTool] : tools),
  brief: briefSkills,
  async afterRun({ access }, _output, { agent }) {
    for (const one of access) if (one.kind === "read" || one.kind === "write") await revealSkills(agent, one.path);
  },
};
