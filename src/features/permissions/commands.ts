import { EFFECTS, type Effect, type Rule } from "../../permissions/rules.ts";
import { withTilde } from "../../platform/paths.ts";
import { nearestName } from "../../platform/suggest.ts";
import { MODES, type Mode } from "../../protocol/call.ts";
import { Failure } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { MODE_MEANINGS } from "../../view/modes.ts";
import { addDirCommand, cdCommand } from "./folders.ts";
import { type Grants, grants, SAVED, SESSION } from "./grants.ts";
import { chooseMode } from "./mode.ts";
import { forgetRule, saveRules } from "./saved.ts";

const SYNONYMS = new Map<string, Mode>([
  ...MODES.map((mode) => [mode.toLowerCase(), mode] as const),
  ["bypass", "bypassPermissions"],
  ["manual", "default"],
]);

const modeCommand: Command = {
  name: "mode",
  args: "[name]",
  summary: "Show or set the permission mode",
  duringTurn: true,
  async run({ agent, args, show }) {
    if (!args) {
      const current = agent.runtime.status.mode;
      const rows = MODES.map((mode) => [mode, MODE_MEANINGS[mode]]);
      return show({ kind: "table", title: `Mode: ${current}`, rows });
    }
    const wanted = SYNONYMS.get(args.toLowerCase().replace(/[-_ ]/g, ""));
    if (!wanted) {
      const near = nearestName(args, MODES);
      throw new Failure(`There is no mode "${args}".`, {
        fix: near ? `Did you mean ${near}?` : `Use ${MODES.join(", ")}.`,
      });
    }
    const mode = await chooseMode(agent, wanted);
    show(`Mode: ${mode} (${MODE_MEANINGS[mode]}).`);
  },
};

const planCommand: Command = {
  name: "plan",
  args: "[task]",
  summary: "Switch to plan mode, and plan a task if one is given",
  duringTurn: (args) => args === "",
  async run({ agent, args, show, prompt }) {
    await chooseMode(agent, "plan");
    if (args) await prompt(args);
    else show(`Mode: plan (${MODE_MEANINGS.plan}).`);
  },
};

/** Checks a rule that the user typed, which may be in quotes. */
function typedRule(granted: Grants, effect: Effect, typed: string): string {
  if (!typed) throw new Failure("No rule was given.", { fix: "Give one such as Bash(npm test:*) or Read(./.env)." });
  if (effect === "allow" && !granted.takesAllowRules)
    throw new Failure("Managed settings take no allow rules but their own.");
  return granted.parse(effect, typed.replace(/^(["'])(.*)\1$/s, "$2")).text;
}

function ruleCommand(effect: Effect, verb: string): Command {
  return {
    name: effect,
    args: "<rule>",
    summary: `${verb} matching calls for this session`,
    duringTurn: true,
    run({ agent, args, show }) {
      const granted = grants(agent.runtime);
      const rule = typedRule(granted, effect, args);
      granted.addForSession(effect, rule);
      show(`Added the ${effect} rule ${rule} for this session.`);
    },
  };
}

const permissionsCommand: Command = {
  name: "permissions",
  args: "[allow|ask|deny|remove <rule>]",
  summary: "List the permission rules, or change those saved for this project",
  duringTurn: (args) => args === "",
  async run(context) {
    const { agent, args, words, show } = context;
    const granted = grants(agent.runtime);
    const [action] = words;
    if (action === undefined) return show(listing(granted, agent.runtime.status.mode));
    const typed = args.slice(action.length).trim();
    if (action === "remove") return remove(typed, context);
    const effect = EFFECTS.find((one) => one === action);
    if (!effect) throw new Failure(`/permissions takes allow, ask, deny or remove, not "${action}".`);
    const rule = typedRule(granted, effect, typed);
    saveRules(agent.runtime, effect, [rule]);
    show(`Saved the ${effect} rule ${rule} for this project.`);
  },
};

function listing({ rules, workspace }: Grants, mode: Mode): View {
  const sorted = EFFECTS.flatMap((effect) => rules.filter((rule) => rule.effect === effect));
  const rows = sorted.map(({ effect, text, source }) => [effect, text, source.origin]);
  const unique = [...new Map(rows.map((row) => [row.join("\n"), row])).values()];
  return {
    kind: "group",
    views: [
      { kind: "text", text: `Mode: ${mode}\nWorkspace: ${workspace.map(withTilde).join(", ")}` },
      rows.length > 0
        ? { kind: "table", columns: ["Effect", "Rule", "From"], rows: unique }
        : { kind: "text", text: "No rules." },
      {
        kind: "text",
        text: "/permissions allow|ask|deny <rule> saves one; /permissions remove drops one.",
        tone: "dim",
      },
    ],
  };
}

async function remove(typed: string, { agent: { runtime }, ask, show }: CommandContext): Promise<void> {
  const granted = grants(runtime);
  const isOwn = ({ source }: Rule): boolean => source.origin === SAVED || source.origin === SESSION;
  const own = granted.rules.filter(isOwn);
  let chosen = own.filter(({ text }) => text === typed);
  if (!typed && own.length > 0 && runtime.attends("select")) {
    const options = own.map(({ effect, text, source }, index) => ({
      value: String(index),
      label: text,
      detail: `${effect}, ${source.origin}`,
    }));
    const picked = await ask({ kind: "select", title: "Remove which rule?", options, filter: "" });
    if (!picked) return;
    chosen = own.filter((_, index) => picked.values.includes(String(index)));
  }
  if (chosen.length === 0) {
    const elsewhere = granted.rules.find(({ text }) => text === typed);
    if (elsewhere) throw new Failure(`${typed} comes from ${elsewhere.source.origin}.`, { fix: "Remove it there." });
    throw new Failure(typed ? `There is no rule ${typed}.` : "No rule was given.", { fix: "/permissions lists them." });
  }
  for (const { effect, text, source } of chosen) {
    granted.removeFromSession(text, effect);
    if (source.origin === SAVED) forgetRule(runtime, effect, text);
    show(`Removed the ${effect} rule ${text}.`);
  }
}

export const commands: Command[] = [
  modeCommand,
  planCommand,
  ruleCommand("allow", "Allow"),
  ruleCommand("deny", "Deny"),
  permissionsCommand,
  addDirCommand,
  cdCommand,
];
