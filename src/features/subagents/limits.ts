import { Denied, type Policy } from "../../agent/policy.ts";
import type { Runtime } from "../../agent/runtime.ts";
import { namesOf, type Tool } from "../../agent/tool.ts";
import type { Turn } from "../../agent/turn.ts";
import type { AgentDefinition } from "../../extensions/agents/definition.ts";
import { judge } from "../../permissions/judge.ts";
import { namesTool, type Rule } from "../../permissions/rules.ts";
import { isReadOnly } from "../../protocol/call.ts";
import { grants } from "../permissions/grants.ts";
import { situationOf } from "../permissions/situation.ts";

/** Keeps an agent to what its definition allows. It only ever takes away from what the session permits. */
export function limitsOf(definition: AgentDefinition, runtime: Runtime, readOnly: boolean): Policy {
  const parse = (effect: Rule["effect"], texts: string[]): Rule[] =>
    texts.map((text) => grants(runtime).parse(effect, text, `the agent ${definition.name}`));
  const allowed = definition.tools && parse("allow", definition.tools);
  const denied = parse("deny", definition.disallowedTools);
  const naming = (rules: Rule[], tool: Tool): Rule[] => rules.filter((rule) => namesTool(rule, namesOf(tool)));

  return {
    tools: (tools) =>
      tools.filter(
        (tool) =>
          !(readOnly && tool.category === "edit") &&
          !naming(denied, tool).some(({ spec }) => spec === undefined) &&
          (!allowed || naming(allowed, tool).length > 0),
      ),

    // Here it also sees a skill's commands, and refuses before anything is set aside for the call.
    async authorize({ tool, input, label, access: declared }, found, turn: Turn) {
      const access = [...new Set([...declared, ...found])];
      const refuse = (why: string): Denied =>
        new Denied(`The ${definition.name} agent ${why}.`, { fix: "Do without it, and say so in your report." });
      if (readOnly && !isReadOnly(access)) throw refuse("may only read");
      const patterns = allowed ? naming(allowed, tool) : [];
      const narrowed = patterns.length > 0 && patterns.every(({ spec }) => spec !== undefined);
      if (!narrowed && denied.length === 0) return;
      const request = { names: namesOf(tool), label: tool.subject?.(input) ?? label, access };
      const { decision } = await judge(request, {
        ...situationOf(turn),
        rules: [...denied, ...patterns],
        mode: "default",
      });
      if (decision === "deny" || (narrowed && decision !== "allow")) throw refuse("may not make this call");
    },
  };
}
