import type { Agent } from "../../agent/agent.ts";
import { settingsFile } from "../../config/files.ts";
import { valueAt } from "../../config/merge.ts";
import { readTable } from "../../config/read.ts";
import { saveSetting } from "../../config/write.ts";
import { realPath } from "../../permissions/paths.ts";
import type { Effect } from "../../permissions/rules.ts";
import { resolvePath } from "../../platform/paths.ts";
import type { PermissionUpdate } from "../../protocol/interaction.ts";
import { Failure, problemText, toProblem } from "../../protocol/problem.ts";
import { grants } from "./grants.ts";
import { chooseMode } from "./mode.ts";
import { forgetRule, saveRules } from "./saved.ts";

/** Makes the changes that a program sent with its approval. One that cannot be made is a warning. */
export async function applyUpdates(agent: Agent, updates: PermissionUpdate[] = []): Promise<void> {
  for (const update of updates) {
    await apply(agent, update).catch((error: unknown) =>
      agent.runtime.notify("warning", `${update.type} was not applied: ${problemText(toProblem(error))}`),
    );
  }
}

async function apply(agent: Agent, update: PermissionUpdate): Promise<void> {
  const { runtime } = agent;
  const granted = grants(runtime);
  if (update.type === "setMode") return void (await chooseMode(agent, update.mode));
  if (update.type === "addDirectories") {
    for (const folder of update.directories) granted.addFolder(realPath(resolvePath(runtime.config.cwd, folder)));
    return;
  }
  if (update.type !== "addRules" && update.type !== "removeRules") throw new Failure("Chanto does not support it.");

  const { behavior: effect, destination } = update;
  const adding = update.type === "addRules";
  const texts = update.rules.map(
    ({ toolName, ruleContent }) => granted.parse(effect, ruleContent ? `${toolName}(${ruleContent})` : toolName).text,
  );
  for (const text of texts) adding ? granted.addForSession(effect, text) : granted.removeFromSession(text, effect);
  if (runtime.config.launch.restricted || !destination.endsWith("Settings")) return;
  if (destination === "userSettings") changeUserRules(agent, effect, texts, adding);
  else if (adding) saveRules(runtime, effect, texts);
  else for (const text of texts) forgetRule(runtime, effect, text);
}

function changeUserRules({ runtime }: Agent, effect: Effect, texts: string[], adding: boolean): void {
  const key = ["permissions", effect];
  const saved = [valueAt(readTable(settingsFile("user", runtime.config.root)), key) ?? []].flat();
  const others = saved.filter((rule) => !texts.includes(String(rule)));
  saveSetting("user", key, adding ? [...others, ...texts] : others);
}
