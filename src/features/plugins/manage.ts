import { join } from "node:path";
import { pluginsHome } from "../../extensions/plugins/plugin.ts";
import { waitForLock } from "../../platform/lock.ts";
import { Failure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";
import * as markets from "./marketplace-actions.ts";
import * as plugins from "./plugin-actions.ts";

type Action = (context: CommandContext, target: string) => void | Promise<void>;

/** By the words that ask for each. `<…>` must be given, and `[…]` may be. */
const ACTIONS: Record<string, [action: Action, target?: string]> = {
  list: [plugins.list],
  install: [plugins.install, "<plugin@marketplace>"],
  uninstall: [plugins.uninstall, "<plugin>"],
  enable: [(context, target) => plugins.setEnabled(context, target, true), "<plugin>"],
  disable: [(context, target) => plugins.setEnabled(context, target, false), "<plugin>"],
  "marketplace list": [markets.list],
  "marketplace add": [markets.add, "<owner/repo|url|path>"],
  "marketplace update": [markets.update, "[name]"],
  "marketplace remove": [markets.remove, "<name>"],
};

export async function manage(context: CommandContext): Promise<void> {
  const { session, turn, fromShell } = context;
  const words = context.words.filter((word) => !plugins.YES.includes(word));
  const group = words[0] === "marketplace" ? `${words.shift()} ` : "";
  const [verb = "list", target = "", ...extra] = words;
  const name = group + verb;
  const known = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!known)
    throw new Failure(`plugin does not take "${name}".`, { fix: `It takes ${Object.keys(ACTIONS).join(", ")}.` });
  const [action, hint = ""] = known;
  if (extra.length > 0 || target.startsWith("-") || (target ? !hint : hint.startsWith("<")))
    throw new Failure(`Write it as: plugin ${name} ${hint}`.trim());
  if (verb === "list") return action(context, target);

  using _lock = await waitForLock(join(pluginsHome(), ".lock"), turn.signal);
  await action(context, target);
  if (!fromShell && !group) await session.reconfigure();
}
