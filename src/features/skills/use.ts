import { dirname } from "node:path";
import type { ToolOutput } from "../../agent/tool.ts";
import type { Turn } from "../../agent/turn.ts";
import type { Skill } from "../../extensions/skills/skill.ts";
import { Filler } from "../../extensions/skills/template.ts";
import { realPathOf } from "../../platform/disk.ts";
import { portablePath } from "../../platform/paths.ts";
import { toProblem } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import { addHooks } from "../hooks/added.ts";
import { requestedModel } from "../models/requested.ts";
import { grants } from "../permissions/grants.ts";
import { deliver } from "./deliver.ts";
import { expand, type Use, variablesOf } from "./expand.ts";
import { type Fork, forkRunner } from "./fork.ts";

/** The skills whose hooks a conversation has. They stay for the rest of it. */
const hookedSkills = (): Set<string> => new Set();

export async function runAsCommand(skill: Skill, context: CommandContext): Promise<void> {
  const { turn, args } = context;
  await deliver(await workOf({ skill, args, by: "user" }, turn), skill.fork !== undefined, context);
}

export async function runAsTool(skill: Skill, args: string, turn: Turn): Promise<ToolOutput> {
  const work = await workOf({ skill, args, by: "model" }, turn);
  const { run } = turn.agent.runtime.use(forkRunner);
  if (skill.fork && run) return { content: await run(work, turn) };
  work.prepare?.(turn);
  const view = { kind: "text", text: skill.description, tone: "dim" } as const;
  return {
    content: work.content,
    display: { summary: "Loaded", view, data: { success: true, commandName: skill.name } },
  };
}

async function workOf(use: Use, turn: Turn): Promise<Fork> {
  const { skill } = use;
  // Its own commands run under its rules. After that they hold only for whoever does its work.
  using _ = addRules(skill, turn);
  return {
    name: skill.name,
    content: await expand(use, turn),
    ...skill.fork,
    effort: skill.effort,
    prepare(worker) {
      addRules(skill, worker);
      const hooked = worker.agent.use(hookedSkills);
      if (skill.hooks && !hooked.has(skill.path)) {
        hooked.add(skill.path);
        addHooks(worker.agent, skill.hooks, { origin: `skill ${skill.name}`, plugin: skill.plugin });
      }
      worker.effort = skill.effort ?? worker.effort;
      warnOnFailure(skill, turn, () => {
        if (skill.model) worker.model = requestedModel(skill.model, worker.agent) ?? worker.model;
      });
    },
  };
}

function addRules(skill: Skill, turn: Turn): Disposable {
  using added = new DisposableStack();
  const granted = grants(turn.agent.runtime);
  const origin = `/${skill.name}`;
  const filler = new Filler({ args: "", names: [], variables: variablesOf(skill, turn) });
  // A limit that cannot be read stops the skill; a grant that cannot be read is only left out.
  for (const rule of skill.disallowedTools) added.use(granted.addForTurn(turn, "deny", filler.text(rule), origin));
  const folder = skill.trusted && skill.kind === "skills" && realPathOf(dirname(skill.path));
  const ownFiles = folder ? [`Read(/${portablePath(folder).replace(/[\\*?[\]{}!]/g, "\\$&")}/**)`] : [];
  for (const rule of [...ownFiles, ...skill.allowedTools.map((text) => filler.text(text))])
    warnOnFailure(skill, turn, () => added.use(granted.addForTurn(turn, "allow", rule, origin)));
  return added.move();
}

function warnOnFailure({ name }: Skill, { agent }: Turn, attempt: () => void): void {
  try {
    attempt();
  } catch (error) {
    const problem = toProblem(error);
    agent.runtime.notify("warning", { ...problem, message: `/${name}: ${problem.message}` });
  }
}
