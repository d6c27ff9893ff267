import type { Config } from "../../config/config.ts";
import { loadConfig } from "../../config/load.ts";
import { agentDefinitions } from "../../extensions/agents/definitions.ts";
import { readHooks } from "../../extensions/hooks/definition.ts";
import { configuredHooks } from "../../extensions/hooks/sources.ts";
import { InstructionReader } from "../../extensions/instructions/load.ts";
import { startingCandidates } from "../../extensions/instructions/places.ts";
import { skillCatalog } from "../../extensions/skills/catalog.ts";
import { withTilde } from "../../platform/paths.ts";
import { plural } from "../../platform/text.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { findCommand, shippedCommands, yieldsTo } from "../../session/dispatch.ts";
import { grants } from "../permissions/grants.ts";
import { inventory, loadingProblems } from "./problems.ts";

function hookProblems(config: Config): string[] {
  const inFrontmatter = [...skillCatalog(config).items, ...agentDefinitions(config)].flatMap(({ hooks, path, name }) =>
    hooks ? [{ table: hooks, origin: withTilde(path ?? name) }] : [],
  );
  return [...configuredHooks(config), ...inFrontmatter].flatMap((source) => readHooks(source).problems);
}

export async function extensionProblems({ session, agent }: CommandContext, config: Config): Promise<string[]> {
  const problems = [...loadingProblems(config), ...hookProblems(config)];
  const reader = new InstructionReader(
    config,
    (path) => agent.hides(path),
    (problem) => problems.push(problem),
  );
  await reader.read(startingCandidates(config));

  const shipped = await shippedCommands(session.features);
  for (const { name, path, forUser, allowedTools, disallowedTools } of skillCatalog(config).items) {
    const rival = findCommand(shipped, name);
    if (forUser && rival && !yieldsTo(rival, name))
      problems.push(`${withTilde(path)}: /${name} runs the built-in command. Rename it.`);
    const rules = [
      ...allowedTools.map((text) => ["allow", text] as const),
      ...disallowedTools.map((text) => ["deny", text] as const),
    ];
    for (const [effect, text] of rules) {
      try {
        grants(session.runtime).parse(effect, text, withTilde(path));
      } catch (error) {
        problems.push(toProblem(error).message);
      }
    }
  }
  return problems;
}

export const checkCommand: Command = {
  name: "check-extensions",
  summary: "Check every skill, command, agent, style, hook and plugin, and run none of them",
  subcommand: {},
  duringTurn: true,
  async run(context) {
    const { session, show } = context;
    const { launch, withheld } = session.runtime.config;
    // Read afresh, and as if trusted: this config is only looked at, and never put in force.
    const config = await loadConfig({ ...launch, trust: true });
    const problems = [...config.warnings, ...(await extensionProblems(context, config))];
    for (const feature of session.features) problems.push(...((await feature.check?.(config)) ?? []));

    show(`Found ${inventory(config)}.`);
    if (withheld.length > 0) show(`Checked, but off until this folder is trusted: ${withheld.join("; ")}.`);
    const all = [...new Set(problems)];
    if (all.length > 0) throw new Failure(`${plural(all.length, "problem")}:\n${all.join("\n")}`);
    show("No problems.");
  },
};
