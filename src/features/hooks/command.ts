import { type OwnScope, settingsFile } from "../../config/files.ts";
import { valueAt } from "../../config/merge.ts";
import { readTable } from "../../config/read.ts";
import { saveSetting } from "../../config/write.ts";
import { describeHandler, type Hook, readHook, readHooks } from "../../extensions/hooks/definition.ts";
import { hooksAreOff } from "../../extensions/hooks/sources.ts";
import { withTilde } from "../../platform/paths.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { hookSources } from "./added.ts";

const USAGE = "/hooks add <Event>[:matcher] <command>, /hooks remove <number>, /hooks off or /hooks on";

export const hooksCommand: Command = {
  name: "hooks",
  args: "[add <Event>[:matcher] <command>|remove <number>|on|off]",
  summary: "List the hooks, or change your own",
  duringTurn: (args) => args === "",
  async run(context) {
    const { session, agent, args, words, show } = context;
    const { root } = agent.runtime.config;
    const [verb = "list", which] = words;
    if (verb === "list") return show(listing(context));
    let done: string;
    if (verb === "add") done = add(args.slice(verb.length).trim(), root);
    else if (verb === "remove") done = remove(inForce(context)[Number(which) - 1], root);
    else if (verb === "on" || verb === "off") {
      const path = saveSetting("user", "disable_all_hooks", verb === "off" || undefined);
      done = `Saved in ${withTilde(path)}: hooks are ${verb}.`;
    } else throw new Failure(`/hooks does not know "${verb}".`, { fix: `Use ${USAGE}.` });
    await session.reconfigure();
    const overruled = verb !== "off" && hooksAreOff(session.runtime.config);
    show(overruled ? `${done} Another setting keeps them from running.` : done);
  },
};

function inForce({ agent }: CommandContext): Hook[] {
  return hookSources(agent).flatMap((source) => readHooks(source).hooks);
}

function listing(context: CommandContext): View {
  const { agent } = context;
  const { config } = agent.runtime;
  const rows = inForce(context).map(({ event, matcher, handler, source }, index) => [
    `${index + 1}`,
    [event, matcher, handler.if && `if ${handler.if}`].filter(Boolean).join(" "),
    agent.redact(describeHandler(handler)),
    source.origin,
  ]);
  const notes = [
    ...(rows.length === 0 ? ["No hooks."] : []),
    ...(hooksAreOff(config) ? ["Hooks are switched off, but for an administrator's."] : []),
    ...hookSources(agent).flatMap((source) => readHooks(source).problems),
    ...config.withheld.filter((what) => /\(.*\bhooks\b/.test(what)).map((what) => `Not trusted, so skipped: ${what}`),
    `To change them: ${USAGE}.`,
  ];
  const table: View[] = rows.length > 0 ? [{ kind: "table", columns: ["#", "When", "Runs", "From"], rows }] : [];
  return { kind: "group", views: [...table, { kind: "text", text: notes.join("\n") }] };
}

function add(args: string, root: string): string {
  const [, flag, name, matcher, command] = /^(?:--(project|local)\s+)?(\w+)(?::(\S+))?\s+(.+)$/s.exec(args) ?? [];
  if (!name)
    throw new Failure("A hook needs an event and a command.", { fix: "Try /hooks add PostToolUse:Edit make fmt" });
  const scope = (flag ?? "user") as OwnScope;
  const written = { ...(matcher && { matcher }), command };
  const { event } = readHook(name, matcher ?? "", written, { table: {}, origin: "/hooks" });
  const saved = (valueAt(readTable(settingsFile(scope, root)), ["hooks", event]) ?? []) as unknown[];
  return `Added a ${event} hook to ${withTilde(saveSetting(scope, ["hooks", event], [...saved, written], root))}.`;
}

function remove(hook: Hook | undefined, root: string): string {
  if (!hook) throw new Failure("There is no hook with that number.", { fix: "/hooks lists them." });
  const { event, source, written } = hook;
  const scope = (["user", "project", "local"] as const).find((one) => settingsFile(one, root) === source.layer?.origin);
  const saved = scope && (valueAt(readTable(settingsFile(scope, root)), ["hooks", event]) as JsonObject[] | undefined);
  const index = saved?.findIndex((one) => Bun.deepEquals(one, written)) ?? -1;
  if (!scope || !saved || index < 0)
    throw new Failure(`That hook is not one that /hooks can change.`, { fix: `Remove it in ${source.origin}.` });
  const left = saved.toSpliced(index, 1);
  saveSetting(scope, ["hooks", event], left.length > 0 ? left : undefined, root);
  return `Removed the ${event} hook from ${source.origin}.`;
}
