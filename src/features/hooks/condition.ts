import type { Call } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { judge } from "../../permissions/judge.ts";
import { namesTool, parseRule } from "../../permissions/rules.ts";
import { problemText, toProblem } from "../../protocol/problem.ts";
import { situationOf } from "../permissions/situation.ts";
import { warnOnce } from "./fire.ts";

/** Permission rules write these tools' paths under another name. */
const PATH_TOOL = /^(?:(Write|MultiEdit|NotebookEdit)|Glob|Grep)(?=\()/;

/**
 * Whether a hook's `if` rule matches a call. It is read as a deny rule, so that no spelling of a command slips past a
 * guard, and a command that cannot be analysed counts as a match.
 */
export async function ruleHolds(text: string, call: Call, names: string[], turn: Turn): Promise<boolean> {
  const { cwd, root } = turn.agent.runtime.config;
  const [named, writes] = PATH_TOOL.exec(text) ?? [];
  try {
    const source = { origin: "a hook's if", cwd, root, anchor: root };
    const rule = parseRule("deny", text.replace(PATH_TOOL, writes ? "Edit" : "Read"), source);
    const { category } = call.tool;
    const covers = rule.tool === "Edit" ? category === "edit" : rule.tool === "Read" && category === "search";
    if (named ? !names.includes(named) : !namesTool(rule, names) && !(covers && rule.spec)) return false;
    const situation = { ...situationOf(turn), mode: "bypassPermissions" as const, restricted: false, rules: [rule] };
    return (await judge({ names, label: call.label, access: call.access }, situation)).decision !== "allow";
  } catch (error) {
    turn.signal.throwIfAborted();
    warnOnce(turn.agent, `The hook with if = ${JSON.stringify(text)} does not run. ${problemText(toProblem(error))}`);
    return false;
  }
}
